//! Plain data as pictures, LaTeX and a web page.

mod figures;
mod latex;
mod page;
mod picture;
mod scene;
mod svg;
mod tikz;

pub use page::page;
pub use picture::Picture;
