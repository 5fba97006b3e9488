/**
 * A PDF of Latin text. A page is one line, or a list of `[x, y, text]` in the order drawn. `stream` and `trailer` add
 * entries to those dictionaries.
 */
export function pdfOf(pages, { stream = '', trailer = '' } = {}) {
  const pageNumber = (index) => 4 + 2 * index
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${pageNumber(index)} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((page, index) => {
      const lines = typeof page === 'string' ? [[72, 720, page]] : page
      const content = lines.map(([x, y, text]) => `BT /F1 12 Tf ${x} ${y} Td (${text}) Tj ET`).join('\n')
      const resources = '/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >>'
      return [
        `<< /Type /Page /Parent 2 0 R ${resources} /Contents ${pageNumber(index) + 1} 0 R >>`,
        `<< /Length ${content.length} ${stream}>>\nstream\n${content}\nendstream`,
      ]
    }),
  ]
  let [body, table] = ['%PDF-1.4\n', '0000000000 65535 f \n']
  objects.forEach((object, index) => {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`
    body += `${index + 1} 0 obj\n${object}\nendobj\n`
  })
  const size = objects.length + 1
  return `${body}xref\n0 ${size}\n${table}trailer\n<< /Size ${size} /Root 1 0 R ${trailer}>>\nstartxref\n${body.length}\n%%EOF\n`
}
