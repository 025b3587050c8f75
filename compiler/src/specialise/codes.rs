//! The diagnostics that only specialising can find. It also gives some of the checker's.

posec_lang::codes! {
    NOT_IN_SKELETON = "E0307",
    BAD_CHAIN = "E0308",
    FOREIGN_CLIP = "E0309",
    NOT_KNOWN = "E0701",
    REQUIREMENT = "E0702",
    WRONG_LENGTH = "E0703",
    TOO_MUCH_WORK = "E0904",
}
