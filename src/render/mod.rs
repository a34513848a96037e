//! Scene → pictures.
