//! Scene → files.
