//! The editor's requests, as questions to [`ide`], and its answers in the protocol's words.

use std::collections::BTreeMap;
use std::path::Path;

use lsp_server::ErrorCode;
use lsp_types::{self as lsp, CompletionItemKind as Item, SymbolKind, TextDocumentPositionParams, TextEdit};
use serde_json::{Value, json};

use super::lines::Lines;
use super::workspace::{Document, Refusal, Workspace, file_uri};
use crate::app::files;
use crate::base::diag::{Diagnostic, Error};
use crate::language::ide::{self, Category, Heading, Help};

type Answer<T> = Result<T, Refusal>;

pub fn capabilities() -> Value {
    json!({
        "positionEncoding": lsp::PositionEncodingKind::UTF16,
        "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::FULL, "save": true },
        "completionProvider": { "triggerCharacters": ["(", "@", "=", " "] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "colorProvider": true,
    })
}

fn kinds(category: Category) -> (Item, SymbolKind) {
    match category {
        Category::Keyword => (Item::KEYWORD, SymbolKind::PROPERTY),
        Category::Symbol => (Item::OPERATOR, SymbolKind::OPERATOR),
        Category::Verb => (Item::METHOD, SymbolKind::METHOD),
        Category::Option => (Item::PROPERTY, SymbolKind::PROPERTY),
        Category::Choice => (Item::ENUM_MEMBER, SymbolKind::ENUM_MEMBER),
        Category::Function => (Item::FUNCTION, SymbolKind::FUNCTION),
        Category::Constant => (Item::CONSTANT, SymbolKind::CONSTANT),
        Category::Color => (Item::COLOR, SymbolKind::CONSTANT),
        Category::File => (Item::FILE, SymbolKind::FILE),
        Category::Rule => (Item::CLASS, SymbolKind::FUNCTION),
        Category::Let | Category::Parameter => (Item::VARIABLE, SymbolKind::VARIABLE),
        Category::Mark => (Item::REFERENCE, SymbolKind::KEY),
    }
}

/// Help as Markdown, in which a comment of the user's stays text.
fn markdown(text: &str) -> String {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let piece = |(index, piece): (usize, &str)| match is_paired && index % 2 == 1 && !piece.is_empty() {
        true => format!("`{piece}`"),
        false => piece.chars().flat_map(|it| r"\[]<>*_".contains(it).then_some('\\').into_iter().chain([it])).collect(),
    };
    text.split('`').enumerate().map(piece).collect()
}

fn markup(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

pub fn spellings(params: lsp::ColorPresentationParams) -> Vec<lsp::ColorPresentation> {
    let lsp::Color { red, green, blue, alpha } = params.color;
    let spelling = |label: String| {
        let text_edit = Some(TextEdit::new(params.range, label.clone()));
        lsp::ColorPresentation { label, text_edit, additional_text_edits: None }
    };
    let color = [red, green, blue, alpha].map(|channel| (channel * 255.0).round() as u8);
    ide::color_spellings(color).into_iter().map(spelling).collect()
}

impl Workspace {
    fn place(&self, at: &TextDocumentPositionParams) -> Answer<(&Document, usize)> {
        let document = self.get(&at.text_document.uri)?;
        Ok((document, document.lines.offset(at.position)))
    }

    pub fn complete(&self, params: lsp::CompletionParams) -> Answer<Vec<lsp::CompletionItem>> {
        let (document, at) = self.place(&params.text_document_position)?;
        let found = self.buffer(document, Some(&self.includes())).complete(at);
        let is_asked = params.context.is_none_or(|it| it.trigger_kind != lsp::CompletionTriggerKind::TRIGGER_CHARACTER);
        let range = document.lines.range(found.range);
        let item = |(order, ide::Completion { help, insert, .. }): (usize, _)| lsp::CompletionItem {
            kind: Some(kinds(help.category).0),
            detail: Some(help.detail).filter(|detail| !detail.is_empty()),
            documentation: (!help.text.is_empty())
                .then(|| lsp::Documentation::MarkupContent(markup(markdown(&help.text)))),
            sort_text: Some(format!("{order:05}")),
            text_edit: Some(TextEdit::new(range, insert).into()),
            label: help.name,
            ..lsp::CompletionItem::default()
        };
        Ok(found.items.into_iter().filter(|_| is_asked || found.is_timely).enumerate().map(item).collect())
    }

    pub fn hover(&self, at: TextDocumentPositionParams) -> Answer<Option<lsp::Hover>> {
        let (document, at) = self.place(&at)?;
        let hover = |(Help { name, category, detail, text }, range): (Help, Option<_>)| {
            let title = match category {
                Category::Keyword if !detail.is_empty() => format!("{name}: {detail}"),
                Category::Verb => format!("~({name}{}{detail})", if detail.is_empty() { "" } else { ", " }),
                _ if detail.is_empty() || detail.starts_with('(') => name + &detail,
                _ => format!("{name} {detail}"),
            };
            let contents = lsp::HoverContents::Markup(markup(format!("```undula\n{title}\n```\n{}", markdown(&text))));
            lsp::Hover { contents, range: range.map(|range| document.lines.range(range)) }
        };
        Ok(self.buffer(document, Some(&self.includes())).help(at).map(hover))
    }

    pub fn definitions(&self, at: TextDocumentPositionParams) -> Answer<Vec<lsp::Location>> {
        let (document, at) = self.place(&at)?;
        Ok(self.locations(self.index(document).definitions(&document.name, at)))
    }

    pub fn references(&self, params: lsp::ReferenceParams) -> Answer<Vec<lsp::Location>> {
        let (document, at) = self.place(&params.text_document_position)?;
        let all = params.context.include_declaration;
        let search = |root: &Document, file: &str, at| Ok(self.index(root).references(file, at, all));
        Ok(self.locations(self.everywhere(document, at, search)?))
    }

    pub fn prepare_rename(&self, at: TextDocumentPositionParams) -> Answer<Option<lsp::Range>> {
        let (document, at) = self.place(&at)?;
        Ok(self.index(document).name_at(&document.name, at).map(|place| document.lines.range(place.range)))
    }

    pub fn rename(&self, params: lsp::RenameParams) -> Answer<Value> {
        let (document, at) = self.place(&params.text_document_position)?;
        let (new, includes) = (params.new_name.trim().trim_start_matches('@'), self.includes());
        let search = |root: &Document, file: &str, at| self.buffer(root, Some(&includes)).rename(file, at, new);
        let mut changes = BTreeMap::<String, Vec<TextEdit>>::new();
        for lsp::Location { uri, range } in self.locations(self.everywhere(document, at, search)?) {
            changes.entry(uri.as_str().into()).or_default().push(TextEdit::new(range, new.into()));
        }
        Ok(json!({ "changes": changes }))
    }

    /// What `search` finds of a name in `document`'s own grammar, and in each neighbour that includes a file with that name.
    fn everywhere(
        &self,
        document: &Document,
        at: usize,
        search: impl Fn(&Document, &str, usize) -> Result<Vec<ide::Location>, Diagnostic>,
    ) -> Answer<Vec<ide::Location>> {
        let refusal = |fault| (ErrorCode::RequestFailed, Error::from(fault).to_string());
        let mut found = search(document, &document.name, at).map_err(refusal)?;
        let mut starts = self.index(document).references(&document.name, at, true);
        starts.retain(|place| !place.is_builtin);
        starts.dedup_by(|a, b| a.file == b.file);
        for other in self.neighbors(document) {
            let index = self.index(&other);
            let shared = index.files().skip(1).find_map(|file| {
                Some((file, starts.iter().find(|place| self.key(&place.file) == self.key(file))?.range.start))
            });
            if let Some((file, at)) = shared {
                found.extend(search(&other, file, at).map_err(refusal)?);
            }
        }
        Ok(found)
    }

    /// Each place once, in order.
    fn locations(&self, mut places: Vec<ide::Location>) -> Vec<lsp::Location> {
        places.sort_by(|a, b| a.file.cmp(&b.file));
        let mut found = Vec::new();
        for places in places.chunk_by(|a, b| a.file == b.file) {
            let (first, saved) = (&places[0], Lines::new(&places[0].text));
            let lines = self.named(&first.file).map_or(&saved, |document| &document.lines);
            let Some(uri) = (if first.is_builtin { self.unpack(first) } else { self.uri(&first.file) }) else {
                continue;
            };
            found.extend(places.iter().map(|place| lsp::Location::new(uri.clone(), lines.range(place.range.clone()))));
        }
        found.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
        found.dedup();
        found
    }

    /// Writes a part of the built-in library where an editor can open it.
    fn unpack(&self, part: &ide::Location) -> Option<lsp::Uri> {
        let folder = self.config.library.as_ref()?;
        let path = folder.join(Path::new(&part.file).file_name()?);
        std::fs::create_dir_all(folder).and_then(|()| files::write(&path, part.text.as_bytes())).ok()?;
        file_uri(&path)
    }

    pub fn outline(&self, params: lsp::DocumentSymbolParams) -> Answer<Vec<Value>> {
        fn symbol(heading: &Heading, lines: &Lines) -> Value {
            json!({
                "name": heading.name,
                "detail": heading.detail,
                "kind": kinds(heading.category).1,
                "range": lines.range(heading.range.clone()),
                "selectionRange": lines.range(heading.selection.clone()),
                "children": heading.children.iter().map(|child| symbol(child, lines)).collect::<Value>(),
            })
        }
        let document = self.get(&params.text_document.uri)?;
        Ok(self.index(document).outline().iter().map(|heading| symbol(heading, &document.lines)).collect())
    }

    pub fn swatches(&self, params: lsp::DocumentColorParams) -> Answer<Vec<lsp::ColorInformation>> {
        let document = self.get(&params.text_document.uri)?;
        let swatch = |ide::Swatch { range, color }| {
            let [red, green, blue, alpha] = color.map(|channel| f32::from(channel) / 255.0);
            lsp::ColorInformation { range: document.lines.range(range), color: lsp::Color { red, green, blue, alpha } }
        };
        Ok(self.index(document).swatches().into_iter().map(swatch).collect())
    }
}
