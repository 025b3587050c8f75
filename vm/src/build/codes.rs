//! The diagnostics of reading files, of pitfalls, and of readying a graph to run.

posec_lang::codes! {
    FOREIGN_PART = "E0320",
    WRONG_CHAIN = "E0321",
    MISSING_TAG = "E0322",
    TRAVELLING_GAIT = "E0323",
    UNREADABLE_SCRIPT = "E0801",
    UNREADABLE_ASSET = "E0802",
    UNPACKABLE_CLIP = "E0803",
    NO_MACHINE_CODE = "E0804",
    WRONG_EXTERN = "E0805",
    UNREADABLE_BAKE = "E0806",
    WRONG_SKIN = "E0807",
    LETTER_CASE = "W0801",
    MENDED_ASSET = "W0802",
    UNKNOWN_PLATFORM = "W0803",
    DOUBTFUL_RETARGET = "W0804",
    INTERPRETED = "W0805",
}
