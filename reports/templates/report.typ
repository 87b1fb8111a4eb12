// The layout of the PDF report. `report` is a content.Document; its strings are shown as they are, never parsed.
#import "/common.typ": *
#import "/entry.typ": *
#let report = json(bytes(sys.inputs.document))
#let full = json(bytes(sys.inputs.full))
#let several = report.sections.len() > 1

#show: styled.with(report.title)

#let page-of(ref) = if ref.anchor != "" { link(label(ref.anchor), context counter(page).at(label(ref.anchor)).first()) }
#let paper(section) = if several { block(sticky: true, above: 1.6em, heading(level: 2, text(size: 12pt, prose(section.title)))) }

#let overview(section) = {
  if several {
    block(sticky: true, above: 1.6em, text(size: 12pt, weight: "bold", prose(section.title)))
    block(sticky: true, aside(section.headline))
  }
  block(above: 1em, prose(section.summary))
  if section.groups == () [No claim is refuted, ill-posed or undecided, and none rests on a gap.]
  set text(size: 9.5pt)
  for group in section.groups {
    let more = if group.more > 0 [and #group.more more]
    if group.mentions == () {
      block(above: 1em)[#strong(group.name): #group.names.map(name).join[, ] #more]
      continue
    }
    block(sticky: true, above: 1.1em, strong(group.name))
    grid(columns: (auto, 1fr, auto), column-gutter: 0.7em, row-gutter: 0.7em, ..for line in group.mentions {(
      badge(line.ref.label, line.ref.tone),
      {
        text(fill: blue, if line.title == () { name(line.ref) } else { prose(line.title, width: 125mm) })
        if line.says != () [ — #prose(line.says, width: 125mm)]
        if line.remark != "" { aside[ (#line.remark)] }
      },
      if line.ref.anchor != "" { aside[p.~#page-of(line.ref)] },
    )})
    more
  }
}

#let listing = table.with(stroke: (x: none, y: rule), inset: (x: 3.5pt, y: 4pt))
#let heads = ("Verdict", "Claimed", "Value", "Ratio", "Basis", "Page")
#let widths = (24mm, 22mm, 21mm, 22mm, 15mm, 9mm)
#let aligns = (left, right, right, right, left, right)
#let figure-cells(row) = {
  let (figures, number) = (row.figures, wrapped.with(longest: 15))
  let cells = if figures == none { ([],) * 4 } else {(
    [#figures.sign~#number(figures.claimed.value)],
    number(figures.measured.value) + if figures.is_reduced [~†],
    if figures.closeness.name != "ratio" { aside(figures.closeness.name + " ") } + strong(number(figures.closeness.value)),
    aside(figures.basis),
  )}
  (verdict(row), ..cells, page-of(row.ref))
}
#let remarks(row, columns) = if row.remarks != () {
  let words = row.remarks.map(remark => [#emph(remark.name): #prose(remark.words)]).join[ ]
  (table.cell(colspan: columns, stroke: (top: 0pt), inset: (top: 1.5pt, left: 12pt), aside(words)),)
}

#aside(size: 10pt, smallcaps[lemmacheck report])
#block(above: 0.9em, below: 1em, text(size: 20pt, weight: "bold", prose(report.heading)))
#block(text(size: 11pt, weight: "bold", report.headline))
#if report.gate_tone != "neutral" { block(text(fill: tones.at(report.gate_tone), weight: "bold", report.gate)) }
#aside(wrapped(report.provenance) + if report.gate_tone == "neutral" { " " + report.gate })

#if report.changes != none {
  heading[Changes against the baseline]
  if report.changes == () [None.] else {
    text(size: 9pt, listing(columns: (1fr, auto, 2.4fr), ..for change in report.changes {
      (name(change.ref), badge(change.ref.label, change.ref.tone), wrapped(change.detail))
    }))
  }
}

#for section in report.sections { overview(section) }

#if report.left_out > 0 {
  block(above: 1.4em, aside[
    The table of all claims lists #report.left_out that are not set out here. The HTML report sets out every claim#if not full [, and so does the PDF that `--full` makes].
  ])
}

#let entries(key, title) = if report.sections.any(section => section.at(key) != ()) {
  heading(title)
  for section in report.sections.filter(section => section.at(key) != ()) {
    paper(section)
    for entry in section.at(key) { claim(entry, level: if several { 3 } else { 2 }) }
  }
}
#if report.left_out > 0 { pagebreak(weak: true) }
#entries("findings", "Findings")

= All claims
#text(size: 8.5pt, listing(
  columns: (1fr, ..widths), align: (left, ..aligns),
  table.header(..("Claim", ..heads).map(strong)),
  ..for section in report.sections {
    if several { (table.cell(colspan: 7, fill: luma(245), emph(prose(section.title))),) }
    for row in section.rows {
      ([#name(row.ref) #prose(row.title, width: 50mm)], ..figure-cells(row))
      remarks(row, 7)
    }
  },
))

#if report.sweeps != () { heading[Sweeps] }
#for sweep in report.sweeps {
  block(sticky: true, above: 1.4em, { strong(mono(sweep.id, size: 9pt)); title(sweep) })
  if sweep.at("show") != none { block(sticky: true, width: 100%, align(center, formula(sweep.at("show"), width: 168mm))) }
  panels(sweep.curves)
  text(size: 8.5pt, listing(
    columns: (1fr,) * sweep.names.len() + widths, align: (left,) * sweep.names.len() + aligns,
    table.header(..(sweep.names + heads).map(strong)),
    ..for point in sweep.rows {
      (..point.values.map(wrapped.with(longest: 14)), ..figure-cells(point.row))
      remarks(point.row, sweep.names.len() + 6)
    },
  ))
}

#entries("others", if report.sections.any(section => section.findings != ()) { "Other claims" } else { "Claims" })

= Terms
#grid(columns: (32mm, 1fr), row-gutter: 0.7em, ..report.glossary.pairs().map(((term, meaning)) => (emph(term), meaning)).flatten())
