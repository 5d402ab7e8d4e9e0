//! The report: one page that holds its own pictures, with the failures first.

use base64::Engine;
use image::{RgbaImage, imageops};

use super::{Outcome, Status, adapter_notes, escape};
use crate::codecs::picture::encode_png;
use crate::compare::{self, Verdict};
use crate::diag::Result;
use crate::files::ShortPaths;

/// Past this many bytes of full-size pictures, which a browser still opens, a case gets only its thumbnail.
const BUDGET: usize = 200 << 20;
const THUMBNAIL_SIDE: u32 = 192;
/// The page's only script. Its content security policy blocks other scripts and all fetches.
const WIPE: &str =
    "addEventListener('input', e => e.target.parentNode.style.setProperty('--wipe', e.target.value + '%'))";

fn img(picture: &RgbaImage, what: &str) -> Result<String> {
    let data = base64::prelude::BASE64_STANDARD.encode(encode_png(picture)?);
    Ok(format!(r#"<img alt="{what}" src="data:image/png;base64,{data}">"#))
}

/// A case's pictures, as HTML.
#[derive(Default)]
pub struct Figures {
    thumbnail: String,
    full: String,
}

impl Figures {
    pub fn new(status: Status, verdict: &Verdict, [reference, rendered]: [Option<RgbaImage>; 2]) -> Result<Self> {
        let Some(rendered) = rendered else { return Ok(Self::default()) };
        let longest = rendered.width().max(rendered.height()).max(THUMBNAIL_SIDE);
        let [width, height] =
            [rendered.width(), rendered.height()].map(|side| (side * THUMBNAIL_SIDE).div_ceil(longest));
        let thumbnail = img(&imageops::thumbnail(&rendered, width, height), "rendered")?;
        let plain = |picture, what: &str| -> Result<String> {
            Ok(format!("<figure>{}<figcaption>{what}</figcaption></figure>", img(picture, what)?))
        };
        let full = match (&reference, &verdict.measures) {
            _ if status == Status::Passed => String::new(),
            (Some(reference), Some((_, flip))) => format!(
                "<figure class=\"wipe\"><div>{}{}</div>\
                 <input type=\"range\" step=\"any\" value=\"50\" autocomplete=\"off\" aria-label=\"wipe\">\
                 <figcaption><span>reference</span><span>rendered</span></figcaption></figure>{}",
                img(reference, "reference")?,
                img(&rendered, "rendered")?,
                plain(&compare::heat_map(reference, &rendered, flip), "heat map")?
            ),
            (Some(reference), None) => plain(reference, "reference")? + &plain(&rendered, "rendered")?,
            (None, _) => plain(&rendered, "rendered")?,
        };
        Ok(Self { thumbnail, full })
    }
}

fn section(outcome: &Outcome, short: &ShortPaths, pictures: &str) -> String {
    let (scene, shot, status) =
        (escape(&outcome.case.short_name(short)), escape(&outcome.case.name), outcome.status.word());
    let text = escape(&outcome.details(short));
    format!(
        "<section class=\"{status}\"><h2><b>{status}</b> {scene}: {shot}</h2><pre>{text}</pre>\
         <div class=\"pictures\">{pictures}</div></section>\n"
    )
}

#[derive(Default)]
pub struct Page {
    /// Each case's pictures as HTML, in order.
    pictures: Vec<String>,
    spent: usize,
}

impl Page {
    pub(super) fn add(&mut self, Figures { thumbnail, full }: Figures) {
        self.spent += full.len();
        self.pictures.push(if full.is_empty() || self.spent > BUDGET { thumbnail } else { full });
    }

    /// The whole page, under a `heading` and a line about the run.
    pub fn finish(self, outcomes: &[Outcome], short: &ShortPaths, heading: &str, about: &str) -> String {
        use sha2::Digest;
        let mut cases: Vec<_> = outcomes.iter().zip(self.pictures).collect();
        cases.sort_by_key(|(outcome, _)| outcome.status);
        let (heading, about, style) = (escape(heading), escape(about), include_str!("report.css"));
        let script = base64::prelude::BASE64_STANDARD.encode(sha2::Sha256::digest(WIPE));
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script}'\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>Slicelight: {heading}</title>\n\
             <style>\n{style}</style>\n<script>{WIPE}</script>\n<h1>{heading}</h1>\n<p>{about}</p>\n"
        );
        page.extend(adapter_notes(outcomes).iter().map(|note| format!("<p>{}</p>\n", escape(note))));
        page += "<main>\n";
        page.extend(cases.into_iter().map(|(outcome, pictures)| section(outcome, short, &pictures)));
        page + "</main>\n</html>\n"
    }
}
