//! How files are laid out in tantivy: one document for a file, directly followed by one for each chunk.

use std::sync::LazyLock;

use anyhow::Result;
use tantivy::TantivyDocument;
use tantivy::schema::{FAST, Field, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::extract::Extracted;

/// Raise this when what is written changes; indexes of other versions are then left to expire.
pub const VERSION: u32 = 2;
pub const TOKENIZER: &str = "terms";
pub const RECORD: &str = "record";

pub struct Fields {
    pub schema: Schema,
    /// The path, on every document, so that one delete removes a file whole.
    pub key: Field,
    record: Field,
    pub path: Field,
    pub lead: Field,
    pub chunk: Field,
    pub body: Field,
    pub title: Field,
    pub defines: Field,
    pub mentions: Field,
}

pub static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let indexing = TextFieldIndexing::default().set_tokenizer(TOKENIZER);
    let ranked =
        TextOptions::default().set_indexing_options(indexing.clone().set_index_option(IndexRecordOption::WithFreqs));
    let listed = TextOptions::default().set_indexing_options(indexing.set_fieldnorms(false));
    let mut builder = Schema::builder();
    Fields {
        key: builder.add_text_field("key", STRING),
        record: builder.add_bytes_field(RECORD, FAST),
        path: builder.add_text_field("path", ranked.clone()),
        lead: builder.add_text_field("lead", ranked.clone()),
        chunk: builder.add_bytes_field("chunk", STORED),
        body: builder.add_text_field("body", ranked.clone()),
        title: builder.add_text_field("title", ranked),
        defines: builder.add_text_field("defines", listed.clone()),
        mentions: builder.add_text_field("mentions", listed),
        schema: builder.build(),
    }
});

pub fn documents(file: &Extracted) -> Result<Vec<TantivyDocument>> {
    let document = |field: Field, value: Vec<u8>, texts: &[(Field, &str)]| {
        let size =
            value.len() + texts.iter().map(|(_, text)| text.len() + 8).sum::<usize>() + file.record.path.len() + 16;
        let mut document = TantivyDocument::with_capacity(size);
        document.add_text(FIELDS.key, &file.record.path);
        document.add_bytes(field, &value);
        for (field, text) in texts.iter().filter(|(_, text)| !text.is_empty()) {
            document.add_text(*field, text);
        }
        document
    };
    let about = [(FIELDS.path, file.path_terms.as_str()), (FIELDS.lead, &file.lead_terms)];
    let mut documents = vec![document(FIELDS.record, postcard::to_allocvec(&file.record)?, &about)];
    for each in &file.chunks {
        let texts = [
            (FIELDS.body, each.body_terms.as_str()),
            (FIELDS.title, &each.title_terms),
            (FIELDS.defines, &each.defines),
            (FIELDS.mentions, &each.mentions),
        ];
        documents.push(document(FIELDS.chunk, postcard::to_allocvec(&each.chunk)?, &texts));
    }
    Ok(documents)
}

/// Reads terms that the analyzer has already made, each followed by a space.
#[derive(Clone, Default)]
pub struct ReadyTerms(Token);

pub struct ReadyTermStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for ReadyTerms {
    type TokenStream<'a> = ReadyTermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> ReadyTermStream<'a> {
        self.0.reset();
        ReadyTermStream { rest: text, token: &mut self.0 }
    }
}

impl TokenStream for ReadyTermStream<'_> {
    fn advance(&mut self) -> bool {
        let Some(end) = self.rest.bytes().position(|byte| byte == b' ') else { return false };
        self.token.text.clear();
        self.token.text.push_str(&self.rest[..end]);
        self.token.position = self.token.position.wrapping_add(1);
        self.rest = &self.rest[end + 1..];
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
