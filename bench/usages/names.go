// Prints the identifiers of each Go file named on standard input, as go/parser sees them.
package main

import (
	"bufio"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, paths.Text(), nil, 0)
		if err != nil {
			continue
		}
		kinds, names := map[ast.Node]string{}, [][]any{}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				kinds[node.Name] = "definition"
			case *ast.TypeSpec:
				kinds[node.Name] = "definition"
			case *ast.CallExpr:
				kinds[node.Fun] = "call"
			case *ast.SelectorExpr:
				kinds[node.Sel] = kinds[node]
			case *ast.Ident:
				kind := kinds[node]
				if kind == "" {
					kind = "reference"
				}
				names = append(names, []any{node.Name, files.PositionFor(node.Pos(), false).Line, kind})
			}
			return true
		})
		json.NewEncoder(os.Stdout).Encode(map[string]any{"path": paths.Text(), "names": names})
	}
}
