/**
 * A notebook as Jupyter saves it, with a picture of `imageBytes` under each code cell. A cell that begins with `# ` is
 * Markdown. `source` turns a cell's text into what is saved.
 */
export function notebookOf(cells, { imageBytes = 4000, source = (text) => text.split(/(?<=\n)/), indent = 1 } = {}) {
  const outputs = [
    { data: { 'image/png': 'iVBORw0K'.repeat(imageBytes / 8) }, metadata: {}, output_type: 'display_data' },
  ]
  const saved = cells.map((text) =>
    text.startsWith('# ')
      ? { cell_type: 'markdown', metadata: {}, source: source(text) }
      : { cell_type: 'code', execution_count: 1, metadata: {}, outputs, source: source(text) },
  )
  const metadata = { kernelspec: { display_name: 'Python 3', language: 'python', name: 'python3' } }
  return JSON.stringify({ cells: saved, metadata, nbformat: 4, nbformat_minor: 4 }, null, indent)
}

export const CELLS = [
  '# Churn 分析\nWe look at\n\tlapsed customers.',
  '%matplotlib inline\nimport pandas',
  'def churn_rate(frame):\n    """Share of "lapsed" rows."""\n    return frame.gone.mean()',
]
