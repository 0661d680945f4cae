//! The one use of the HTML tokenizer. Each type of callback would add a copy of it to the program, of about 100 kB in the download.

use html5gum::emitters::callback::CallbackEmitter;
pub(crate) use html5gum::emitters::callback::CallbackEvent as Token;
use html5gum::{Span, State, Tokenizer};

/// What a callback can ask for.
pub(crate) enum Next {
    /// Read tags again, although an element such as `<title>` has begun.
    Markup,
    Stop,
}

pub(crate) fn each(bytes: &[u8], is_html: bool, visit: &mut dyn FnMut(Token<'_>, Span<usize>) -> Option<Next>) {
    let mut has_stopped = false;
    let mut emitter = CallbackEmitter::new(|token: Token<'_>, span: Span<usize>| {
        let next = if has_stopped { None } else { visit(token, span) };
        has_stopped |= matches!(next, Some(Next::Stop));
        next
    });
    emitter.naively_switch_states(is_html);
    let mut tokenizer = Tokenizer::new_with_emitter(bytes, emitter);
    while let Some(Ok(Next::Markup)) = tokenizer.next() {
        tokenizer.set_state(State::Data);
    }
}

/// The text outside tags, in which an entity such as `&eacute;` has become its character.
pub fn text_of(html: &str) -> String {
    let mut text = String::new();
    each(html.as_bytes(), false, &mut |token, _| {
        if let Token::String { value } = token {
            text += &String::from_utf8_lossy(value);
        }
        None
    });
    text
}
