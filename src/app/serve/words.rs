//! Completion and help for the page's editor, as [`ide`] gives them.

use serde_json::{Value, json};

use super::folder;
use super::http::{Answer, Fields, Reply};
use super::studio::Studio;
use crate::app::finder::Finder;
use crate::language::ide::{self, Buffer, Category, Completion, Help};

/// What the editor's highlighter needs.
pub fn vocabulary() -> Value {
    json!({ "settings": ide::keywords().collect::<Value>() })
}

/// Asks about the place `at`, in UTF-16 units, of the `text` of the file `name`.
fn ask(studio: &Studio, fields: &Fields, question: impl FnOnce(Buffer, usize) -> Value) -> Answer {
    let (given, text, limits) = (fields.need("name")?, fields.need("text")?, &studio.config.limits);
    studio.folder.kind(given)?;
    let (name, includes) = (folder::file_name(given), Finder::new(limits).within(&studio.folder.root).includes());
    let buffer = Buffer { name, text, includes: (name == given).then_some(&includes), limits };
    Reply::json(question(buffer, ide::bytes_in(text, fields.value("at")?)))
}

fn word(Help { name, detail, text, .. }: &Help) -> Value {
    json!({ "name": name, "detail": detail, "help": text })
}

pub fn help(studio: &Studio, fields: &Fields) -> Answer {
    ask(studio, fields, |buffer, at| buffer.help(at).map(|(help, _)| word(&help)).into())
}

pub fn complete(studio: &Studio, fields: &Fields) -> Answer {
    let item = |Completion { help, insert, leads_on }: &Completion| {
        let is_fixed = matches!(
            help.category,
            Category::Keyword | Category::Verb | Category::Option | Category::Choice | Category::Color | Category::File
        );
        json!({ "word": word(help), "insert": insert, "leadsOn": leads_on, "free": !is_fixed })
    };
    ask(studio, fields, |buffer, at| {
        let found = buffer.complete(at);
        let [typed, tail] =
            [found.range.start..at, at..found.range.end].map(|part| buffer.text[part].encode_utf16().count());
        let items: Value = found.items.iter().map(item).collect();
        json!({ "typed": typed, "tail": tail, "timely": found.is_timely, "items": items })
    })
}
