#let report = json(bytes(sys.inputs.report))
#let ink = rgb("#1b2430")
#let soft = rgb("#5d6877")
#let accent = rgb("#1d5f8a")
#let amber = rgb("#8f5a00")
#let rule = 0.5pt + rgb("#ccd3db")

#set document(title: "Endoscopy report")
#set text(
  font: ("Inter", "Segoe UI", "Helvetica Neue", "Noto Sans", "Liberation Sans", "DejaVu Sans"),
  size: 9pt,
  fill: ink,
  lang: "en",
)
#set page(
  paper: "a4",
  margin: (x: 18mm, top: 24mm, bottom: 20mm),
  header: text(8pt, fill: soft, grid(
    columns: (1fr, auto),
    gutter: 1em,
    report.patient, text(fill: amber, weight: "bold")[DRAFT, NOT SIGNED],
  )),
  footer: text(7pt, fill: soft, grid(
    columns: (1fr, auto),
    gutter: 1em,
    report.footer, context [Page #counter(page).display("1 of 1", both: true)],
  )),
)
#show heading: it => block(
  sticky: true, above: 18pt, below: 9pt, width: 100%, inset: (bottom: 5pt), stroke: (bottom: rule),
  text(11.5pt, fill: accent, it.body),
)

// A word wider than its column may break anywhere.
#show regex("\S{28,}"): it => it.text.clusters().map(box).join()

#let picture(svg, caption, width) = stack(
  spacing: 3pt,
  layout(_ => {
    let wide = image(bytes(svg), format: "svg", width: width, alt: caption)
    if measure(wide).height <= width { wide } else { image(bytes(svg), format: "svg", height: width, alt: caption) }
  }),
  text(7pt, fill: soft, caption),
)

#let entry(item, number, width) = block(breakable: item.note.len() > 600, below: 12pt, grid(
  columns: (1fr, width, width),
  gutter: 4mm,
  {
    text(10.5pt, weight: "bold")[#number #item.heading]
    if item.note != "" { block(above: 8pt, item.note) }
    block(above: 8pt, text(8pt, fill: soft)[#item.place \ #item.origin])
  },
  if item.picture == none { text(fill: soft)[No picture.] } else { picture(item.picture, "Original", width) },
  if item.outlined != "" { picture(item.outlined, "With the model's outline", width) },
))

#text(19pt, weight: "bold")[Endoscopy report]
#block(fill: rgb("#f2f5f8"), inset: 10pt, radius: 3pt, above: 12pt, grid(
  columns: (1.5fr, 1fr, 1fr, 1fr),
  gutter: 10pt,
  ..report.details.map(((name, value)) => [
    #text(7.5pt, fill: soft, name) \
    #if value == "" { text(fill: soft)[Not recorded] } else { value }
  ]),
))

= Findings
#if report.findings == () [No findings have been recorded.]
#for (i, item) in report.findings.enumerate(start: 1) { entry(item, [#i.], 57mm) }

#if report.suggestions != () [
  = Undecided suggestions of the model
  #block(sticky: true, text(fill: amber)[These were flagged for review. Nobody has confirmed them: they are not findings.])
  #for item in report.suggestions { entry(item, none, 42mm) }
]

= What was analysed and viewed
#list(..report.coverage)
