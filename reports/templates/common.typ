// What the PDF reports share.
#let tones = (good: rgb("#1b6e3c"), bad: rgb("#b3261e"), open: rgb("#8a5a00"), neutral: rgb("#4b5a78"))
#let faint = rgb("#555b66")
#let blue = rgb("#1f5fae")
#let rule = 0.5pt + rgb("#d5d7db")
#let aside = text.with(fill: faint, size: 8.5pt)

#let styled(title, body) = {
  set document(title: title, date: none)
  set text(font: "Libertinus Serif", size: 10pt, lang: "en")
  set par(spacing: 0.8em)
  set block(spacing: 0.8em)
  set page(paper: "a4", margin: (x: 20mm, top: 20mm, bottom: 24mm), footer: context aside[
    lemmacheck report #h(1fr) Page #counter(page).display("1 of 1", both: true)
  ])
  show heading.where(level: 1): set text(size: 14pt)
  show heading.where(level: 1): set block(above: 1.7em, below: 0.9em)
  show selector.or(heading.where(level: 2), heading.where(level: 3)): it => text(size: 10.5pt, it.body)
  body
}

// A word too long for its place, with no hyphen to break at, may break anywhere.
#let wrapped(value, longest: 40) = {
  if value.len() >= longest and value.contains(regex("([^\s-]|-[^a-z\s]){" + str(longest) + "}")) {
    for run in value.matches(regex("\S+|\s+")) {
      if run.text.len() < longest { run.text } else { run.text.clusters().chunks(4).map(array.join).join(box()) }
    }
  } else { value }
}
#let mono(value, size: 8pt, longest: 40) = text(font: "DejaVu Sans Mono", size: size, wrapped(value, longest: longest))

#let badge(label, tone) = box(
  fill: tones.at(tone).lighten(89%), radius: 2.5pt, inset: (x: 4pt), outset: (y: 2.5pt),
  text(fill: tones.at(tone), weight: "bold", size: 8.5pt, label),
)

// Lines break between the pieces. A piece wider than the line shrinks, and if that would make it illegible, or it is
// taller than half a page, the whole formula is given as text.
#let formula(item, width: 140mm) = if item.pieces == () { mono(item.text) } else {
  let pieces = item.pieces.map(piece => box(math.equation(math.display(eval(piece, mode: "math").body))))
  set text(top-edge: "bounds", bottom-edge: "bounds")
  // Measuring is slow, and so few signs surely fit.
  if item.pieces.all(piece => piece.len() <= 32) { pieces.join() } else { context {
    let sizes = pieces.map(measure)
    if sizes.any(size => size.width * 0.6 > width or size.height > 120mm) { mono(item.text) } else {
      for (piece, size) in pieces.zip(sizes) {
        if size.width > width { box(scale(width / size.width * 100%, reflow: true, box(width: size.width, piece))) } else { piece }
      }
    }
  } }
}
// A formula within a sentence keeps to the height of the line where it can.
#let prose(words, width: 140mm) = for part in words {
  if type(part) == str { wrapped(part) }
  else if part.pieces.len() == 1 and part.text.len() <= 50 { eval(part.pieces.first(), mode: "math") }
  else { formula(part, width: width) }
}
#let formulas(items) = items.map(formula).join([,#h(1.2em, weak: true)])

// Rows of a label and its value, sharing a baseline. A row with no value is left out.
#let rows(..pairs) = for (key, value) in pairs.pos() {
  if value not in (none, "") {
    block(spacing: 0.7em, inset: (left: 21mm), {
      h(-21mm)
      box(width: 21mm, aside(key))
      if type(value) == str { wrapped(value) } else { value }
    })
  }
}
