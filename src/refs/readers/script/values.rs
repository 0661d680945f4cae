//! Which strings an expression may stand for. It follows variables, constants and the parameters of functions.

use std::cell::{Cell, OnceCell};

use foldhash::{HashMap, HashSet};

use super::outline::{Binding, CodeOutline, Term, TermKind};

/// How many variables deep a value is followed.
const DEEPEST: usize = 5;

/// The most terms that one expression is followed to. Minified code gives the same few names to everything.
const MOST_FOLLOWED: usize = 1024;

/// After this many followed terms in one script, each further expression gets only the fewest. In a bundle the engine's
/// code comes first, and must not leave the game's code with none.
const BUDGET: usize = 100_000;
const FEWEST_FOLLOWED: usize = 64;

/// A property with a minifier's name and more bindings than this tells nothing about one object.
const MOST_NAMESAKES: usize = 16;

/// Names that hold numbers, and that would lead to every sprite of a game.
const GEOMETRY: [&[u8]; 8] = [b"x", b"y", b"w", b"h", b"width", b"height", b"length", b"this"];

/// What an expression may stand for.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    /// With a `*` at an end at which more text follows.
    pub texts: Vec<String>,
    /// The names that the script does not define.
    pub constants: Vec<&'a [u8]>,
    /// The functions whose arguments reach the expression.
    pub functions: Vec<&'a [u8]>,
}

pub(super) struct Tracer<'o, 'a> {
    pub outline: &'o CodeOutline<'a>,
    bindings: OnceCell<HashMap<&'a [u8], Vec<&'o Binding<'a>>>>,
    calls: OnceCell<HashMap<&'a [u8], Vec<usize>>>,
    budget: Cell<usize>,
}

impl<'o, 'a> Tracer<'o, 'a> {
    pub fn new(outline: &'o CodeOutline<'a>) -> Self {
        Self { outline, bindings: OnceCell::new(), calls: OnceCell::new(), budget: BUDGET.into() }
    }

    pub fn bindings_of(&self, name: &[u8]) -> &[&'o Binding<'a>] {
        let index = self.bindings.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            self.outline.bindings.iter().for_each(|binding| index.entry(binding.name).or_default().push(binding));
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    fn calls_of(&self, name: &[u8]) -> &[usize] {
        let index = self.calls.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::default();
            self.outline.calls.iter().enumerate().for_each(|(at, call)| index.entry(call.name).or_default().push(at));
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// The string of a binding that is one whole string and nothing else, apart from a TypeScript type.
    pub fn only_text(&self, binding: &Binding) -> Option<&'o str> {
        match &self.outline.terms[binding.terms.clone()] {
            [Term { kind: TermKind::Text(text), is_continued: [false, false], .. }]
            | [
                Term { kind: TermKind::Text(text), is_continued: [false, false], .. },
                Term { kind: TermKind::Name(b"const"), .. },
            ] => Some(text),
            _ => None,
        }
    }

    /// What these terms may stand for. With `must_be_fetched`, only a string counts that is handed to `getRes` or its like.
    pub fn trace(&self, terms: impl Iterator<Item = usize>, must_be_fetched: bool) -> Bindings<'a> {
        let (mut values, mut seen) = (Bindings::default(), HashSet::default());
        // Each term, with whether it counts, whether more text follows it, and its depth.
        let mut next: Vec<_> = terms.map(|at| (at, !must_be_fetched, false, 0)).collect();
        let starts = next.len();
        let (mut done, most) = (0, starts + self.budget.get().clamp(FEWEST_FOLLOWED, MOST_FOLLOWED));
        while let Some(&(at, counts, is_start, depth)) = next.get(done) {
            done += 1;
            let term = &self.outline.terms[at];
            let counts = counts || term.call.is_some_and(|call| is_fetch(self.outline.calls[call as usize].name));
            let name = match &term.kind {
                _ if !seen.insert((at, counts)) => continue,
                TermKind::Text(text) => {
                    let [before, after] = [term.is_continued[0], term.is_continued[1] || is_start];
                    values.texts.extend(counts.then(|| pattern(text, before, after)).flatten());
                    continue;
                }
                TermKind::Name(name) => *name,
                // Of `list.forEach(…)` and `image.fillMode` the receiver is the value.
                TermKind::Receiver(name) if done <= starts && self.is_last_receiver(at, &next[..starts]) => *name,
                TermKind::Receiver(name) if self.is_iterated(at) => *name,
                TermKind::Receiver(_) => continue,
            };
            if depth == DEEPEST || GEOMETRY.contains(&name) {
                continue;
            }
            let bindings = self.bindings_at(name, at);
            values.constants.extend((bindings.is_empty() && counts && name.len() > 1).then_some(name));
            let is_minified = name.len() <= 2 && bindings.len() > MOST_NAMESAKES;
            for binding in bindings.iter().take(if is_minified { 0 } else { most - next.len() }) {
                let callers = binding.function.into_iter().filter(|function| is_specific(function));
                values.functions.extend(callers.clone().filter(|_| counts));
                let arguments = callers
                    .flat_map(|function| self.calls_of(function))
                    .map(|&call| self.outline.calls[call].terms.clone());
                let terms = [binding.terms.clone()].into_iter().chain(arguments).flatten().take(most - next.len());
                next.extend(terms.map(|at| (at, counts, is_start || term.is_continued[1], depth + 1)));
            }
        }
        self.budget.set(self.budget.get().saturating_sub(next.len() - starts));
        values
    }

    fn is_last_receiver(&self, at: usize, starts: &[(usize, bool, bool, usize)]) -> bool {
        starts.last().is_some_and(|last| last.0 == at)
    }

    fn is_iterated(&self, at: usize) -> bool {
        matches!(self.outline.terms.get(at + 1), Some(Term { kind: TermKind::Receiver(b"forEach" | b"map"), .. }))
    }

    /// The bindings that a name may have at this term. A variable has the last before it, and a property has any.
    fn bindings_at(&self, name: &[u8], at: usize) -> &[&'o Binding<'a>] {
        let all = self.bindings_of(name);
        let is_property = at > 0
            && matches!(self.outline.terms[at - 1].kind, TermKind::Receiver(_))
            && self.outline.terms[at - 1].call == self.outline.terms[at].call;
        let earlier = all.partition_point(|binding| binding.terms.start <= at);
        let Some(last) = (0..earlier).rfind(|&index| all[index].terms.end <= at).filter(|_| !is_property) else {
            return all;
        };
        // `if (a) key = "x"; else key = "y"` gives it several, back to the last parameter of that name.
        let first = (last.saturating_sub(3)..=last)
            .rfind(|&index| all[index].function.is_some() || self.encloses(all[index], at));
        &all[first.unwrap_or(last.saturating_sub(3))..=last]
    }

    /// Whether the binding is in a block that is still open at this term.
    fn encloses(&self, binding: &Binding, at: usize) -> bool {
        let block = self.outline.terms.get(binding.terms.start).map_or(0, |term| term.block);
        self.outline.blocks[block as usize].contains(&at) && !binding.terms.is_empty()
    }
}

/// Whether a call of this name gives the texture or the resource that its argument names.
fn is_fetch(name: &[u8]) -> bool {
    matches!(name, b"getRes" | b"getResAsync" | b"getAsset" | b"get")
}

/// False for the names that many functions have. The calls of such a name say nothing about one of them.
pub(super) fn is_specific(function: &[u8]) -> bool {
    const COMMON: [&[u8]; 16] = [
        b"", b"add", b"apply", b"call", b"create", b"from", b"get", b"getRes", b"image", b"init", b"load", b"push",
        b"set", b"sprite", b"then", b"value",
    ];
    !COMMON.contains(&function)
}

/// `None` for a piece that says too little of a name, such as the `_png` in `name + "_png"`.
fn pattern(text: &str, has_more_before: bool, has_more_after: bool) -> Option<String> {
    let word =
        ["png", "jpg", "jpeg", "webp"].iter().fold(text, |text, ending| text.strip_suffix(ending).unwrap_or(text));
    let is_telling = word.chars().filter(|c| c.is_alphanumeric()).count() >= if has_more_before { 2 } else { 1 };
    let star = |is_open| if is_open { "*" } else { "" };
    (text.len() <= 256 && is_telling).then(|| [star(has_more_before), text, star(has_more_after)].concat())
}
