//! Lparser and Fractint files → `.lsys`.
