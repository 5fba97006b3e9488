// The smallest Word, PowerPoint and Excel files that are valid.
import zlib from 'node:zlib'

const SCHEMAS = 'http://schemas.openxmlformats.org'
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`

function numbers(...fields) {
  return Buffer.concat(
    fields.map(([size, value]) => {
      const bytes = Buffer.alloc(size)
      bytes.writeUIntLE(value, 0, size)
      return bytes
    }),
  )
}

function zipOf(files) {
  const [bodies, entries] = [[], []]
  let offset = 0
  for (const [file, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(file), Buffer.from(content)]
    // Gzip is the deflated data between a header of 10 bytes and a trailer that begins with its checksum.
    const gzip = zlib.gzipSync(data, { level: 1 })
    const [packed, checksum] = [gzip.subarray(10, -8), gzip.readUInt32LE(gzip.length - 8)]
    const sizes = numbers([4, checksum], [4, packed.length], [4, data.length], [2, name.length], [2, 0])
    const header = Buffer.concat([numbers([2, 20], [2, 0], [2, 8], [2, 0], [2, 33]), sizes])
    entries.push(numbers([4, 0x02014b50], [2, 20]), header, Buffer.alloc(10), numbers([4, offset]), name)
    bodies.push(Buffer.concat([numbers([4, 0x04034b50]), header, name, packed]))
    offset += bodies.at(-1).length
  }
  const [directory, count] = [Buffer.concat(entries), bodies.length]
  const end = numbers([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, directory.length], [4, offset], [2, 0])
  return Buffer.concat([...bodies, directory, end])
}

function relations(type, targets) {
  const each = targets.map((target, at) => `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"/>`)
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join('')}</Relationships>`
}

/**
 * A package with the main part `folder/name`, which refers to `parts` of one `type` as `r0`, `r1` and so on.
 * `spoil` may change the XML of each.
 */
function packageOf({ folder, name, contentType, main, type, parts }, spoil = (xml) => xml) {
  const names = parts.map((_, at) => `${type}${at}.xml`)
  const override = `<Override PartName="/${folder}/${name}" ContentType="application/vnd.openxmlformats-officedocument.${contentType}.main+xml"/>`
  return zipOf({
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>${override}</Types>`,
    '_rels/.rels': relations('officeDocument', [`${folder}/${name}`]),
    [`${folder}/${name}`]: spoil(main),
    [`${folder}/_rels/${name}.rels`]: relations(type, names),
    ...Object.fromEntries(parts.map((part, at) => [`${folder}/${names[at]}`, spoil(part)])),
  })
}

/** A paragraph that begins with `#` marks is a heading of that level. */
export function docxOf(paragraphs, spoil) {
  const body = paragraphs.map((paragraph) => {
    const marks = /^#*/.exec(paragraph)[0].length
    const level = marks ? `<w:pPr><w:outlineLvl w:val="${marks - 1}"/></w:pPr>` : ''
    return `<w:p>${level}<w:r><w:t>${paragraph.slice(marks && marks + 1)}</w:t></w:r></w:p>`
  })
  const main = `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${body.join('')}</w:body></w:document>`
  return packageOf(
    { folder: 'word', name: 'document.xml', contentType: 'wordprocessingml.document', main, parts: [] },
    spoil,
  )
}

/** Each slide is `[title, text]`. */
export function pptxOf(slides, spoil) {
  const spaces = `xmlns:p="${SCHEMAS}/presentationml/2006/main" xmlns:a="${SCHEMAS}/drawingml/2006/main" xmlns:r="${RELATIONS}"`
  const shape = (text, at) =>
    `<p:sp><p:nvSpPr><p:cNvPr id="${at + 2}" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="${at ? 'body' : 'title'}"/></p:nvPr></p:nvSpPr>` +
    `<p:spPr/><p:txBody><a:bodyPr/><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`
  const listed = slides.map((_, at) => `<p:sldId id="${256 + at}" r:id="r${at}"/>`).join('')
  return packageOf(
    {
      folder: 'ppt',
      name: 'presentation.xml',
      contentType: 'presentationml.presentation',
      main: `<p:presentation ${spaces}><p:sldIdLst>${listed}</p:sldIdLst></p:presentation>`,
      type: 'slide',
      parts: slides.map(
        (texts) => `<p:sld ${spaces}><p:cSld><p:spTree>${texts.map(shape).join('')}</p:spTree></p:cSld></p:sld>`,
      ),
    },
    spoil,
  )
}

/** `sheets` gives the rows of each sheet by its name. */
export function xlsxOf(sheets, spoil) {
  const spaces = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${RELATIONS}"`
  const cell = (text, x, y) => `<c r="${'ABCDEF'[x]}${y + 1}" t="inlineStr"><is><t>${text}</t></is></c>`
  const row = (cells, y) => `<row r="${y + 1}">${cells.map((text, x) => cell(text, x, y)).join('')}</row>`
  const listed = Object.keys(sheets).map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`)
  return packageOf(
    {
      folder: 'xl',
      name: 'workbook.xml',
      contentType: 'spreadsheetml.sheet',
      main: `<workbook ${spaces}><sheets>${listed.join('')}</sheets></workbook>`,
      type: 'worksheet',
      parts: Object.values(sheets).map(
        (rows) => `<worksheet ${spaces}><sheetData>${rows.map(row).join('')}</sheetData></worksheet>`,
      ),
    },
    spoil,
  )
}
