// Prints the identifiers of each script named on standard input, as the TypeScript compiler in argv[2] sees them.
const fs = require('node:fs')
const ts = require(String(process.argv[2]))

const DECLARATIONS = [
  'FunctionDeclaration',
  'ClassDeclaration',
  'MethodDeclaration',
  'InterfaceDeclaration',
  'TypeAliasDeclaration',
]

/** @typedef {any} Node The compiler that this project is checked with has no such interface, and so no types for it. */

/** @param {Node} name */
function kindOf(name) {
  if (name.parent.name === name && DECLARATIONS.some((kind) => name.parent.kind === ts.SyntaxKind[kind]))
    return 'definition'
  if (ts.findAncestor(name, (/** @type {Node} */ node) => ts.isImportDeclaration(node) || ts.isExportDeclaration(node)))
    return 'import'
  const whole = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name
  return ts.isCallOrNewExpression(whole.parent) && whole.parent.expression === whole ? 'call' : 'reference'
}

for (const path of fs.readFileSync(0, 'utf8').split('\n')) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, 'utf8'), ts.ScriptTarget.Latest, true)
  /** @type {[name: string, line: number, kind: string][]} */
  const names = []
  const renamed = new Map()
  const visit = (/** @type {Node} */ node) => {
    if (ts.isImportSpecifier(node) && node.propertyName) renamed.set(node.name.text, node.propertyName.text)
    if (ts.isIdentifier(node)) {
      const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1
      const isMember = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node
      names.push([node.text, line, kindOf(node)])
      if (renamed.has(node.text) && !isMember) names.push([renamed.get(node.text), line, kindOf(node)])
    }
    ts.forEachChild(node, visit)
  }
  visit(file)
  if (file.parseDiagnostics.length === 0) console.log(JSON.stringify({ path, names }))
}
