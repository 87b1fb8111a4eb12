// The layout of an audit's PDF report. `audit` is a content.AuditView; its strings are shown as they are, never parsed.
#import "/common.typ": *
#let audit = json(bytes(sys.inputs.audit))
#show: styled.with(audit.title)

#let details(step) = rows(..step.details.map(detail => (detail.label, {
  if detail.formulas == () { wrapped(detail.words) } else { formulas(detail.formulas); h(1em); aside(wrapped(detail.words)) }
})))
#let barred(step, body) = block(
  width: 100%, stroke: (left: 1.6pt + tones.at(step.tone)), inset: (left: 8pt, y: 3pt), above: 1em, body,
)

#aside(tracking: 0.1em)[LEMMACHECK AUDIT]
#block(text(size: 20pt, weight: "bold", wrapped(audit.title)))
#aside(wrapped(audit.provenance))

#text(fill: if audit.passed { tones.good } else { tones.bad }, weight: "bold", audit.gate) #audit.overview

#let suspects = audit.steps.filter(step => step.status == "suspect")
#if suspects != () [
  = Suspects
  #aside(audit.caution)
]
#for step in suspects {
  barred(step, {
    block(sticky: true, { mono(step.place, size: 9pt); h(1em); badge(step.status, step.tone); if step.is_known { h(1em); aside[in the baseline] } })
    grid(
      columns: (auto, 1fr), inset: (x: 4pt, y: 2.5pt),
      fill: (_, y) => if step.excerpt.at(y).at(2) { tones.bad.lighten(91%) } else { luma(247) },
      ..step.excerpt.map(((number, line, _)) => (aside(str(number)), mono(line, size: 7.5pt))).flatten(),
    )
    align(center, formula(step.formula, width: 160mm))
    details(step)
    block(stroke: rule, inset: 6pt, width: 100%, radius: 2pt, { aside[For a review]; linebreak(); wrapped(step.review) })
  })
}

= All steps, in reading order
#for step in audit.steps {
  if step.section != "" { block(above: 1.4em, sticky: true, strong(wrapped(step.section))) }
  barred(step, {
    block(sticky: true, { badge(step.status, step.tone); h(0.8em); aside(wrapped(step.place)) })
    formula(step.formula, width: 160mm)
    if step.status != "suspect" { details(step) }
  })
}

#if audit.problems != () [
  = Not read
  #list(..audit.problems.map(wrapped))
]

= What the statuses mean
#rows(..audit.counts.map(count => (badge(count.status, count.tone), count.meaning)))
