//! Cuts masked code into statements by indentation, which survives errors that brackets do not.

use std::ops::Range;

use super::language::Language;
use super::lexical::{first_word, indentation, is_word};

#[derive(Clone, Copy)]
struct Line<'a> {
    start: usize,
    end: usize,
    indent: usize,
    /// Trimmed, and never empty.
    code: &'a [u8],
}

fn lines(language: Language, code: &[u8], range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut next = range.start;
    code[range].split(|&byte| byte == b'\n').filter_map(move |line| {
        let start = next;
        next += line.len() + 1;
        let code = line.trim_ascii();
        let is_directive = language == Language::CSharp && code.starts_with(b"#");
        let is_conflict_marker = [b"<<<<<<<", b"=======", b">>>>>>>"].iter().any(|marker| line.starts_with(*marker));
        let line = Line { start, end: start + line.len(), indent: indentation(line), code };
        (!code.is_empty() && !is_directive && !is_conflict_marker).then_some(line)
    })
}

impl Line<'_> {
    fn starts_with_any(&self, words: &str) -> bool {
        let first = first_word(self.code);
        words.split(' ').any(|word| word.as_bytes() == first)
    }

    fn ends_with_any(&self, bytes: &[u8]) -> bool {
        bytes.contains(&self.code[self.code.len() - 1])
    }

    fn closes(&self) -> bool {
        b"})]>".contains(&self.code[0]) || self.starts_with_any("end fi done esac")
    }

    fn continues(&self) -> bool {
        self.closes()
            || b"{.:|".contains(&self.code[0])
            || self.starts_with_any("where extends implements throws requires rescue ensure")
    }

    fn is_decorator(&self) -> bool {
        matches!(self.code, [b'@' | b'[', next, ..] if is_word(*next))
            || self.code.starts_with(b"#[")
            || self.starts_with_any("template")
    }

    /// Whether deeper lines may follow it.
    fn opens(&self) -> bool {
        let starts_well = is_word(self.code[0]) || self.is_decorator() || b"})]>({".contains(&self.code[0]);
        let ends_well =
            self.ends_with_any(b"{([:,=<>|\\") && !self.code.ends_with(b"((") && !self.code.ends_with(b"{{");
        starts_well && ends_well
            || self.starts_with_any("def class module if unless case while for begin else elif rescue ensure")
            || self.starts_with_any("public private protected internal static fun func fn pub export function")
            || self.code.ends_with(b" do")
    }

    /// Whether it is only a return type, as in `static char *` above the name of a function.
    fn is_return_type(&self) -> bool {
        self.code.iter().all(|&byte| is_word(byte) || b" *&:<>".contains(&byte))
    }
}

/// The outermost statements in `range`, each with its decorators and all that is indented under it.
pub fn split(language: Language, code: &[u8], range: Range<usize>) -> Vec<Range<usize>> {
    let is_c = matches!(language, Language::C | Language::Cpp);
    let is_body = range.start > 0;
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let mut head: Option<Line> = None;
    let mut previous: Option<Line> = None;
    // The contents of a namespace are often not indented, so its braces are counted.
    let mut namespace_depth = None;
    let mut lines = lines(language, code, range).peekable();
    while let Some(line) = lines.next() {
        let interrupts =
            lines.peek().is_some_and(|next| line.indent < next.indent && (next.closes() || !next.continues()))
                && previous.map_or(is_body && line.indent == 0, |previous| {
                    line.indent < previous.indent + usize::from(previous.opens())
                });
        if interrupts && !line.opens() && !(line.ends_with_any(b")") && is_word(line.code[0])) {
            continue;
        }
        let belongs = namespace_depth.is_some()
            || head.zip(previous).is_some_and(|(head, previous)| {
                let is_unfinished = !previous.ends_with_any(b"{};")
                    && (head.is_decorator() || is_c && previous.is_return_type() && line.code.contains(&b'('));
                line.indent > head.indent || line.indent == head.indent && (line.continues() || is_unfinished)
            });
        match blocks.last_mut() {
            Some(block) if belongs => block.end = line.end,
            _ if line.closes() => continue,
            _ => blocks.push(line.start..line.end),
        }
        if namespace_depth.is_none()
            && (!belongs || head.is_some_and(|it| it.indent == line.indent && !line.continues()))
        {
            head = Some(line);
            let is_namespace = line.starts_with_any("namespace")
                || line.code.starts_with(b"inline namespace")
                || line.code.starts_with(b"extern \"") && line.ends_with_any(b"{\"");
            let is_indented = lines.peek().is_some_and(|next| next.indent > line.indent);
            namespace_depth = (is_namespace && !is_indented && !line.ends_with_any(b";")).then_some(0);
        }
        if let Some(depth) = namespace_depth {
            let count = |brace| line.code.iter().filter(|&&byte| byte == brace).count();
            let closed = count(b'}');
            namespace_depth = (depth + count(b'{')).checked_sub(closed).filter(|&depth| depth > 0 || closed == 0);
        }
        previous = Some(line);
    }
    blocks
}

/// Where the body of `block` begins: after the line that opens it, or else after the first line that is no decorator.
pub fn header_end(language: Language, code: &[u8], block: Range<usize>) -> usize {
    let mut lines = lines(language, code, block.clone()).peekable();
    let Some(&first) = lines.peek() else { return block.end };
    let opener: &[u8] = if language == Language::Python { b":" } else { b"{" };
    let (mut declaration, mut opening) = (None, None);
    for line in lines {
        let is_outer = line.indent == first.indent;
        if is_outer && declaration.is_none() && !line.is_decorator() && !line.closes() {
            declaration = Some(line);
        }
        // What looked like the body was a parameter, as in `function f({ a }) {` over several lines.
        let reopens =
            is_outer && (line.code.starts_with(b")") || line.code.starts_with(b"})") || line.code.starts_with(b"}:"));
        if language != Language::Ruby && line.ends_with_any(opener) && (opening.is_none() || reopens) {
            opening = Some(line);
        }
    }
    opening.or(declaration).unwrap_or(first).end
}

/// The text that closes what `header` leaves open.
pub fn closers(language: Language, header: &[u8]) -> String {
    let mut open = Vec::new();
    for byte in header {
        match byte {
            b'(' => open.push(')'),
            b'[' => open.push(']'),
            b'{' => open.push('}'),
            b')' | b']' | b'}' => drop(open.pop()),
            _ => {}
        }
    }
    let needs_end =
        |word: &[u8]| "def class module do begin if unless case while".split(' ').any(|it| it.as_bytes() == word);
    let ending = match language {
        Language::Ruby if header.split(|&byte| !is_word(byte)).any(needs_end) => "\nend\n",
        Language::C | Language::Cpp => ";\n",
        _ => "\n",
    };
    open.into_iter().rev().chain(ending.chars()).collect()
}
