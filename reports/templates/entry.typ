// One claim of the PDF report, from a content.EntryView.
#import "/common.typ": *

#let verdict(entry) = {
  badge(entry.ref.label, entry.ref.tone)
  if entry.expectation != "" {
    h(4pt, weak: true)
    box(aside(fill: if entry.passed { faint } else { tones.bad }, entry.expectation))
  }
}
#let name(ref) = {
  let id = mono(ref.id, longest: 22)
  if ref.anchor == "" { id } else { link(label(ref.anchor), text(fill: blue, id)) }
}

#let relations(items) = items.map(relation => (relation.name, {
  relation.claims.map(ref => [#name(ref)~#badge(ref.label, ref.tone)]).join(h(1em, weak: true))
  if relation.more > 0 [ and #relation.more more]
}))
#let steps(items, depth: 0) = for (index, step) in items.enumerate() {
  let indent = 21mm + depth * 1.1em
  block(spacing: 0.65em, inset: (left: indent + 0.8em), {
    h(-indent - 0.8em)
    box(width: indent, if index == 0 and depth == 0 { aside("Argument") })
    box(width: 0.8em, text(fill: faint, "–"))
    prose(step.words, width: 145mm - depth * 4mm)
  })
  steps(step.steps, depth: depth + 1)
}
#let grounds(check) = {
  rows(("Reason", prose(check.reason)), ("Witness", if check.witness != none { formula(check.witness) }))
  steps(check.argument)
}

// At this width a plot's text has 8.3 points, which is 11 pixels.
#let plot-width = 81mm
#let picture(item) = block(breakable: false, width: plot-width, {
  image(bytes(item.svg), format: "svg", width: 100%)
  if item.caption != "" { block(above: 0.2em, width: 100%, align(center, aside(wrapped(item.caption)))) }
})
#let panels(items) = if items != () {
  block(sticky: false, grid(columns: (1fr, 1fr), gutter: 4mm, align: center + bottom, ..items.map(picture)))
}

#let cells(items, last: none) = table(
  columns: (auto, 1fr), stroke: (x: none, y: rule), inset: (x: 5pt, y: 4.5pt), align: (left, right),
  fill: (_, y) => if last != none and y == items.len() - 1 { tones.at(last).lighten(91%) },
  ..items.map(cell => (wrapped(cell.name, longest: 20), {
    strong(wrapped(cell.value, longest: 30))
    if cell.detail not in ("", cell.value) { linebreak(); aside(size: 7pt, wrapped(cell.detail)) }
  })).flatten(),
)
#let measurements(check, best: ()) = if check.figures != none or check.plot != none or best != () {
  let numbers = {
    let figures = check.figures
    if figures != none {
      cells((figures.claimed, figures.measured, figures.closeness), last: check.tone)
      block(inset: (x: 5pt), aside[#strong(figures.basis) #wrapped(figures.where)])
    }
    if best != () { cells(best) }
  }
  let plot = if check.plot != none { picture(check.plot) }
  block(breakable: plot == none, above: 1em, pad(left: if plot == none { 21mm } else { 0mm }, grid(
    columns: if plot == none { (85mm,) } else { (1fr, plot-width) }, column-gutter: 6mm, align: horizon,
    ..(numbers, plot).filter(part => part != none),
  )))
}

#let title(entry) = if entry.title != () { h(0.7em, weak: true); text(weight: "regular", prose(entry.title, width: 110mm)) }
#let barred(tone, body) = block(width: 100%, stroke: (left: 1.5pt + tones.at(tone)), inset: (left: 8pt, y: 3pt), above: 1.3em, body)

#let repairs(items) = items.enumerate().map(((index, repair)) => (if index == 0 { "Repaired by" } else { "" }, {
  [#name(repair.ref)~#badge(repair.ref.label, repair.ref.tone)]; title(repair)
  if repair.at("show") != none { linebreak(); formula(repair.at("show")) }
  if repair.given != () [#h(1em) #aside[given] #h(0.5em) #formulas(repair.given)]
}))

#let claim(entry, level: 2) = {
  let tone = tones.at(entry.ref.tone)
  block(sticky: true, width: 100%, above: 1.8em, below: 1em, inset: (top: 7pt), stroke: (top: 0.8pt + tone), grid(
    columns: (1fr, auto), column-gutter: 1em,
    [#heading(level: level, { mono(entry.ref.id, size: 9pt); title(entry) })#label(entry.ref.anchor)],
    [#verdict(entry) #if entry.weight != "" { aside[· weight: #entry.weight] }],
  ))
  if entry.statement != () { block(sticky: true, emph(prose(entry.statement))) }
  if entry.note != () { block(prose(entry.note)) }
  let shown = entry.check.at("show")
  if shown != none {
    block(width: 100%, spacing: 1.2em, align(center, text(size: 11pt, par(leading: 0.8em, formula(shown, width: 168mm)))))
  }
  rows(("Given", formulas(entry.given)), ("Where", formulas(entry.definitions)), ("With", entry.constants))
  rows(..entry.properties.enumerate(start: 1).map(((number, known)) => (
    "Property " + str(number), [#formula(known.formula) #h(0.8em) #aside(wrapped(known.reading))],
  )))
  grounds(entry.check)
  rows(..entry.runs.map(cell => (cell.name, cell.value)), ("Repair", entry.repair), ..repairs(entry.repaired_by))
  measurements(entry.check, best: entry.best)
  panels(entry.plots)
  for (number, link) in entry.links.enumerate(start: 1) {
    barred(link.tone, {
      block(sticky: true, rows((strong[Link #number], {
        if link.at("show") != none { formula(link.at("show")); h(1em, weak: true) }
        badge(link.verdict, link.tone)
        if number == entry.wrong_link and link.tone == "bad" { aside(fill: tones.bad)[ first wrong link] }
      })))
      grounds(link)
      measurements(link)
    })
  }
  for passage in entry.faith {
    block(width: 100%, inset: 6pt, radius: 2pt, stroke: (thickness: 0.5pt, paint: faint, dash: "dashed"))[
      #strong[#passage.name, taken on faith.] #prose(passage.words)
    ]
  }
  set text(size: 9pt)
  rows(..relations(entry.relations), ..entry.facts.map(cell => (cell.name, cell.value)), ("Trusted", entry.trusted.join("; ")))
  if entry.reproduce != "" { rows(("Reproduce", mono(entry.reproduce, size: 7.5pt))) }
}
