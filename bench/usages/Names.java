// Prints the identifiers of each Java file named on standard input, as javac's parser sees them.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.util.*;
import java.util.regex.*;
import javax.tools.*;

class Names extends TreePathScanner<Void, Void> {
  final List<String> names = new ArrayList<>();
  CompilationUnitTree unit;
  SourcePositions positions;
  String text;

  public static void main(String[] args) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, java.nio.charset.StandardCharsets.UTF_8);
    for (var path : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      var task = (JavacTask) compiler.getTask(null, files, problem -> {}, null, null, files.getJavaFileObjects(path));
      var scanner = new Names();
      scanner.unit = task.parse().iterator().next();
      scanner.positions = Trees.instance(task).getSourcePositions();
      scanner.text = scanner.unit.getSourceFile().getCharContent(true).toString();
      scanner.scan(scanner.unit, null);
      System.out.println("{\"path\":\"" + path + "\",\"names\":" + scanner.names + "}");
    }
  }

  void add(CharSequence name, long at, String kind) {
    if (at >= 0) names.add("[\"" + name + "\"," + unit.getLineMap().getLineNumber(at) + ",\"" + kind + "\"]");
  }

  /** The tree does not say where a declaration's name stands, so it is looked for after what comes before it. */
  void declare(CharSequence name, Tree node, Tree before, String kind) {
    long from = Math.max(positions.getStartPosition(unit, node), positions.getEndPosition(unit, before));
    var word = Pattern.compile("(?<![\\w$])" + Pattern.quote(name.toString()) + "(?![\\w$])").matcher(text);
    if (name.length() > 0 && from >= 0 && word.find((int) from)) add(name, word.start(), kind);
  }

  String use(Tree node) {
    for (var outer : getCurrentPath()) if (outer instanceof ImportTree) return "import";
    var path = getCurrentPath().getParentPath();
    if (path.getLeaf() instanceof ParameterizedTypeTree type && type.getType() == node) {
      node = type;
      path = path.getParentPath();
    }
    if (path.getLeaf() instanceof MethodInvocationTree call && call.getMethodSelect() == node) return "call";
    return path.getLeaf() instanceof NewClassTree creation && creation.getIdentifier() == node ? "call" : "reference";
  }

  public Void visitIdentifier(IdentifierTree node, Void nothing) {
    if (positions.getEndPosition(unit, node) >= 0) add(node.getName(), positions.getStartPosition(unit, node), use(node));
    return null;
  }

  public Void visitMemberSelect(MemberSelectTree node, Void nothing) {
    add(node.getIdentifier(), positions.getEndPosition(unit, node) - 1, use(node));
    return super.visitMemberSelect(node, nothing);
  }

  public Void visitMemberReference(MemberReferenceTree node, Void nothing) {
    add(node.getName(), positions.getEndPosition(unit, node) - 1, "reference");
    return super.visitMemberReference(node, nothing);
  }

  public Void visitClass(ClassTree node, Void nothing) {
    declare(node.getSimpleName(), node, node.getModifiers(), "definition");
    return super.visitClass(node, nothing);
  }

  public Void visitMethod(MethodTree node, Void nothing) {
    if (node.getReturnType() != null) declare(node.getName(), node, node.getReturnType(), "definition");
    else declare(((ClassTree) getCurrentPath().getParentPath().getLeaf()).getSimpleName(), node, node.getModifiers(), "definition");
    return super.visitMethod(node, nothing);
  }

  public Void visitVariable(VariableTree node, Void nothing) {
    declare(node.getName(), node, node.getType(), "reference");
    return super.visitVariable(node, nothing);
  }
}
