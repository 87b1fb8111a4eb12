// The layout of the PDF report. `report` is a content.Document; its strings are shown as they are, never parsed.
#import "/common.typ": *
#let report = json(bytes(sys.inputs.document))
#let in-full = json(bytes(sys.inputs.in_full))
#let is-in-full(entry) = entry.ref.anchor in in-full

#show: styled.with(report.title)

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
#let grounds(check) = {
  rows(("Reason", check.reason), ("Witness", if check.witness != none { formula(check.witness) }))
  for (index, step) in check.argument.enumerate() {
    let indent = 21mm + step.depth * 1.1em
    block(spacing: 0.6em, inset: (left: indent + 0.8em), {
      h(-indent - 0.8em)
      box(width: indent, if index == 0 { aside("Argument") })
      box(width: 0.8em, text(fill: faint, "–"))
      wrapped(step.text)
    })
  }
}

#let cells(items, last: none) = table(
  columns: (auto, 1fr), stroke: (x: none, y: rule), inset: (x: 5pt, y: 4.5pt), align: (left, right),
  fill: (_, y) => if last != none and y == items.len() - 1 { tones.at(last).lighten(91%) },
  ..items.map(cell => (wrapped(cell.name, longest: 20), {
    strong(wrapped(cell.value, longest: 30))
    if cell.detail not in ("", cell.value) { linebreak(); aside(size: 7pt, wrapped(cell.detail)) }
  })).flatten(),
)
#let measurements(check, best: ()) = if check.figures != none or check.plot != "" or best != () {
  let numbers = {
    let figures = check.figures
    if figures != none {
      cells((figures.claimed, figures.measured, figures.closeness), last: check.tone)
      block(inset: (x: 5pt), aside[#strong(figures.basis) #wrapped(figures.where)])
    }
    if best != () { cells(best) }
  }
  let plot = if check.plot != "" { image(bytes(check.plot), format: "svg", width: 100%) }
  block(breakable: check.plot == "", above: 1em, pad(left: if plot == none { 21mm } else { 0mm }, grid(
    columns: if plot == none { (85mm,) } else { (1fr, 86mm) }, column-gutter: 6mm, align: horizon,
    ..(numbers, plot).filter(part => part != none),
  )))
}

#let title(entry) = if entry.title != "" { h(0.7em, weak: true); text(weight: "regular", wrapped(entry.title)) }
#let barred(tone, body) = block(width: 100%, stroke: (left: 1.5pt + tones.at(tone)), inset: (left: 8pt, y: 3pt), above: 1.3em, body)
#let brief(item) = if item.pieces == () and item.text.len() > 800 {
  mono(item.text.clusters().slice(0, calc.min(400, item.text.clusters().len())).join() + " …")
} else { formula(item) }

#let quantifiers(entry) = rows(
  ("With", entry.constants),
  ..entry.properties.enumerate(start: 1).map(((number, known)) => (
    "Property " + str(number), [#formula(known.formula) #h(0.8em) #aside(wrapped(known.reading))],
  )),
)

#let finding(entry) = barred(entry.ref.tone, {
  set block(sticky: true)
  block(sticky: true, {
    strong(name(entry.ref)); title(entry); h(0.8em, weak: true); verdict(entry); h(1fr)
    aside[#wrapped(entry.origin) #h(0.5em) page~#context counter(page).at(label(entry.ref.anchor)).first()]
  })
  let chain = if entry.wrong_link > 0 {
    let wrong = entry.links.at(entry.wrong_link - 1).at("show")
    [#entry.blame: #if wrong != none { brief(wrong) }]
  }
  let shown = entry.check.at("show")
  rows(("Statement", entry.statement), ("Claim", if shown != none { brief(shown) }), ("Given", formulas(entry.given)))
  quantifiers(entry)
  rows(("Chain", chain))
  grounds(entry.lead)
  let figures = entry.lead.figures
  if figures != none {
    let parts = (figures.claimed, figures.measured, figures.closeness).map(cell => [#cell.name~#strong(wrapped(cell.value))])
    rows(("Figures", [#parts.join[, ] #aside[(#wrapped(figures.remark))]]))
  }
  rows(("Repair", entry.repair), ..relations(entry.remedies))
  block(sticky: false, spacing: 0pt, height: 0pt, box())
})

#let claim(entry) = {
  // A short claim stays on one page. Sticky blocks give way when they cannot fit, and cost half of what measuring does.
  set block(sticky: entry.links == () and entry.check.argument.len() <= 12)
  let tone = tones.at(entry.ref.tone)
  block(sticky: true, width: 100%, above: 2em, below: 1em, inset: (top: 7pt), stroke: (top: 0.8pt + tone), grid(
    columns: (1fr, auto), column-gutter: 1em,
    [#heading(level: 2, { mono(entry.ref.id, size: 9pt); title(entry) })#label(entry.ref.anchor)],
    [#verdict(entry) #h(0.4em) #aside(entry.time)],
  ))
  if entry.statement != "" { block(emph(wrapped(entry.statement))) }
  let shown = entry.check.at("show")
  if shown != none {
    block(width: 100%, spacing: 1.2em, align(center, text(size: 11pt, par(leading: 0.8em, formula(shown, width: 168mm)))))
  }
  rows(("Given", formulas(entry.given)), ("Where", formulas(entry.definitions)))
  quantifiers(entry)
  grounds(entry.check)
  rows(..entry.runs.map(cell => (cell.name, cell.value)))
  rows(("Repair", entry.repair))
  measurements(entry.check, best: entry.best)
  if entry.plots != () {
    let columns = if entry.plots.len() in (2, 4) { 2 } else { 3 }
    block(sticky: false, grid(
      columns: (1fr,) * columns, gutter: 4mm, align: bottom,
      ..entry.plots.map(plot => image(bytes(plot), format: "svg", width: 100%)),
    ))
  }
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
  for cell in entry.faith {
    block(width: 100%, inset: 6pt, radius: 2pt, stroke: (thickness: 0.5pt, paint: faint, dash: "dashed"))[
      #strong[#cell.name, taken on faith.] #wrapped(cell.value)
    ]
  }
  set text(size: 9pt)
  rows(..relations(entry.relations), ..entry.facts.map(cell => (cell.name, cell.value)))
  if entry.reproduce != "" { rows(("Reproduce", mono(entry.reproduce, size: 7.5pt))) }
  block(sticky: false, spacing: 0pt, height: 0pt, box())
}

#let listing = table.with(stroke: (x: none, y: rule), inset: (x: 4pt, y: 4.5pt))
#let figure-cells(figures) = {
  let number = wrapped.with(longest: 18)
  if figures == none { ([],) * 4 } else {
    let kind = if figures.closeness.name != "ratio" { aside(figures.closeness.name + " ") }
    (number(figures.claimed.value), number(figures.measured.value), kind + strong(number(figures.closeness.value)), aside(figures.basis))
  }
}

#let several = report.sections.len() > 1

#aside(size: 10pt, smallcaps[lemmacheck report])
#block(above: 0.9em, below: 1em, text(size: 20pt, weight: "bold", wrapped(report.title)))
#aside(size: 9.5pt, wrapped(report.provenance))

#block(spacing: 1.2em, report.counts.map(count => badge([#count.count #count.verdict], count.tone)).join(h(5pt, weak: true)))
#text(fill: if report.passed { tones.good } else { tones.bad }, weight: "bold", report.gate)

// The summary table lists every claim with its page, so the contents need only the parts.
#block(above: 1.4em, outline(title: none, depth: 1))

#let total = report.sections.map(section => section.entries.len()).sum(default: 0)
#if total > in-full.len() [
  #in-full.len() of the #total claims are set out in full, findings first. The others have a row in the table of claimed against measured;
  the HTML report has every one in full.
]

#if report.changes != none {
  heading[Changes against the baseline]
  if report.changes == () [None.] else {
    text(size: 9pt, listing(columns: (1fr, auto, 2.4fr), ..for change in report.changes {
      (name(change.ref), badge(change.ref.label, change.ref.tone), wrapped(change.detail))
    }))
  }
}

= Findings
#if report.findings == () [None: no claim is refuted, ill-posed or undecided, and none rests on a gap.]
#for entry in report.findings.filter(is-in-full) { finding(entry) }
#let left-out = report.findings.filter(entry => not is-in-full(entry)).len()
#if left-out > 0 { block(above: 1.3em, strong[The table below has #left-out more.]) }

= Claimed against measured
#{
  set text(size: 9pt)
  listing(
    columns: (2.3fr, 2.1fr, 1.1fr, 1.1fr, 1.2fr, 16mm, 10mm),
    align: (left, left, right, right, right, left, right),
    table.header(..("Claim", "Verdict", "Claimed", "Measured", "Ratio", "Basis", "Page").map(strong)),
    ..for section in report.sections {
      if several { (table.cell(colspan: 7, fill: luma(245), emph(wrapped(section.title))),) }
      for entry in section.entries {
        let (id, place) = if is-in-full(entry) {
          (name(entry.ref), context counter(page).at(label(entry.ref.anchor)).first())
        } else { ([#mono(entry.ref.id, longest: 22)#label(entry.ref.anchor)], none) }
        (id, verdict(entry), ..figure-cells(entry.lead.figures), place)
      }
    },
  )
}

#if report.sweeps != () { heading[Sweeps] }
#for sweep in report.sweeps {
  block(sticky: true, above: 1.4em, { strong(mono(sweep.id, size: 9pt)); title(sweep) })
  if sweep.at("show") != none { block(sticky: true, width: 100%, align(center, formula(sweep.at("show"), width: 168mm))) }
  grid(columns: (1fr, 1fr), gutter: 4mm, align: center, ..sweep.curves.map(curve => block(breakable: false, {
    image(bytes(curve.plot), format: "svg", width: 100%)
    aside(wrapped(curve.label))
  })))
  text(size: 9pt, listing(
    columns: (1fr,) * (sweep.names.len() + 5), align: (left,) * (sweep.names.len() + 1) + (right, right, right, left),
    table.header(..(..sweep.names, "Verdict", "Claimed", "Measured", "Ratio", "Basis").map(strong)),
    ..for row in sweep.rows {
      (..row.values.map(wrapped.with(longest: 14)), badge(row.ref.label, row.ref.tone), ..figure-cells(row.figures))
    },
  ))
}

#for section in report.sections {
  heading(if several { wrapped(section.title) } else [Claims])
  if section.name not in ("", section.title) { block(sticky: true, aside(wrapped(section.name))) }
  if section.note != "" { block(sticky: true, wrapped(section.note)) }
  for entry in section.entries.filter(is-in-full) { claim(entry) }
}

= Terms
#grid(columns: (32mm, 1fr), row-gutter: 0.7em, ..report.glossary.pairs().map(((term, meaning)) => (emph(term), meaning)).flatten())
