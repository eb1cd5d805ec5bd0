#let report = json(bytes(sys.inputs.report))
#let ink = rgb("#1b2430")
#let soft = rgb("#5d6877")
#let accent = rgb("#1d5f8a")
#let amber = rgb("#8f5a00")
#let rule = 0.5pt + rgb("#ccd3db")

#set document(title: report.title)
#set text(
  font: ("Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans", "DejaVu Sans"),
  size: 9pt,
  fill: ink,
  lang: "en",
  features: (calt: 0), // or "4 x 5" and "->" are printed as other signs
)
#set page(
  paper: report.paper,
  margin: (x: 18mm, top: 22mm, bottom: 18mm),
  header: text(8pt, fill: soft, grid(
    columns: (1fr, auto),
    gutter: 1em,
    report.patient, if not report.is_signed { text(fill: amber, weight: "bold")[DRAFT, NOT SIGNED] },
  )),
  footer: text(7pt, fill: soft, grid(
    columns: (1fr, auto),
    gutter: 1em,
    report.footer, context [Page #counter(page).display("1 of 1", both: true)],
  )),
)
#show heading: it => block(
  sticky: true, above: 15pt, below: 8pt, width: 100%, inset: (bottom: 4pt), stroke: (bottom: rule),
  text(11pt, fill: accent, it.body),
)

// A word wider than its column may break anywhere.
#show regex("\S{28,}"): it => it.text.clusters().map(box).join()
#show regex("\b0-I+[a-z]*\b"): box // a Paris class

#let recorded(value) = if value == "" { text(fill: soft)[Not recorded] } else { value }

#let facts(pairs) = block(breakable: pairs.flatten().join().len() > 400, grid(
  columns: (31mm, 1fr),
  column-gutter: 2mm,
  row-gutter: 6.5pt,
  ..pairs.map(((name, value)) => (text(fill: soft, name), recorded(value))).flatten(),
))

// As large as fits the width, and four fifths of it in height.
#let picture(svg, caption) = layout(room => stack(
  spacing: 3pt,
  if svg == none { text(fill: soft)[No picture.] } else {
    let fitted = image.with(bytes(svg), format: "svg", alt: caption)
    let wide = fitted(width: room.width)
    if measure(wide).height <= 0.8 * room.width { wide } else { fitted(height: 0.8 * room.width) }
  },
  if svg != none or caption != "Original" { text(7pt, fill: soft, caption) },
))

#let entry(item, number, width) = block(breakable: item.note.len() > 600, below: 9pt, grid(
  columns: (auto, 1fr, width, width),
  column-gutter: (if number == none { 0mm } else { 2mm }, 4mm, 2mm),
  text(weight: "bold", fill: accent, number),
  {
    text(weight: "semibold", item.sentence)
    if item.note != "" { block(above: 7pt, item.note) }
    block(above: 7pt, text(7.5pt, fill: soft)[#item.place \ #item.origin])
  },
  picture(item.picture, "Original"),
  if item.marked != none { picture(item.marked, "With the overlay") },
))

#let diagram(drawing, side) = {
  box(width: side, height: side, {
    image(bytes(drawing.svg), format: "svg", width: side, alt: "Where the findings are")
    for (x, y, label) in drawing.marks {
      let pill = box(fill: accent, radius: 6pt, inset: (x: 3.5pt, y: 2.8pt), text(7.5pt, weight: "bold", fill: white, label))
      place(top + left, dx: side * x / 100 - 15mm, dy: side * y / 100 - 2mm, box(width: 30mm, align(center, pill)))
    }
  })
}

#grid(
  columns: (1fr, auto),
  gutter: 6mm,
  align: horizon,
  stack(spacing: 8pt, text(18pt, weight: "bold", report.title), if report.unit != "" { text(10pt, fill: soft, report.unit) }),
  if report.logo != none {
    box(width: 50mm, align(right, context {
      let tall = image(bytes(report.logo), format: "svg", height: 13mm, alt: "Logo")
      if measure(tall).width <= 50mm { tall } else { image(bytes(report.logo), format: "svg", width: 50mm, alt: "Logo") }
    }))
  },
)
#block(fill: rgb("#f2f5f8"), inset: 9pt, radius: 3pt, above: 10pt, grid(
  columns: (1.6fr, 1.2fr, 1fr, 0.7fr),
  gutter: 9pt,
  ..report.details.map(((name, value)) => [#text(7.5pt, fill: soft, name) \ #recorded(value)]),
))

#if report.examination != () [
  = Examination
  #if report.diagram == none { facts(report.examination) } else {
    grid(columns: (1fr, 46mm), gutter: 6mm, facts(report.examination), diagram(report.diagram, 44mm))
    if report.diagram.legend != () {
      text(7.5pt, fill: soft)[Findings by site. #report.diagram.legend.join("; ").]
    }
  }
]

= Findings
#if report.findings == () [No findings have been recorded.]
#for (i, item) in report.findings.enumerate(start: 1) { entry(item, [#i.], 46mm) }

#if report.specimens != () [
  = Specimens
  #facts(report.specimens)
]

#if report.conclusions != () [
  = Conclusion
  #facts(report.conclusions)
]

#if report.photos != () or report.missing_photos != () [
  = Landmark photos
  #if report.photos != () { grid(
    columns: (1fr,) * 5,
    gutter: 2.5mm,
    ..report.photos.map(((name, svg)) => block(breakable: false, picture(svg, name))),
  ) }
  #if report.missing_photos != () { text(fill: soft)[No photo of: #report.missing_photos.join(", ").] }
]

#if report.suggestions != () [
  = Undecided suggestions of the model
  #block(sticky: true, text(fill: amber)[These were flagged for review. Nobody has confirmed them: they are not findings.])
  #for item in report.suggestions { entry(item, none, 38mm) }
]

= What was analysed and viewed
#block(sticky: true, breakable: report.coverage.len() > 9, text(8pt, list(..report.coverage))) // no signature stands alone

#block(breakable: false, above: 15pt)[
  = Signature
  #for line in report.signatures { block(line) }
  #if not report.is_signed { text(fill: amber)[This is a draft. It has not been signed as it stands.] }
]
