//! The models that Citewell uses, each at a pinned revision and with checksums.

/// The file that holds a judge's weights in 8 bits.
pub(super) const CONVERTED: &str = "model.int8.safetensors";

/// An embedder and a reranker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pair {
    /// For English, with an embedder that is several times as fast and finds less.
    Small,
    Multilingual,
    English,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JudgeSize {
    Large,
    Small,
}

/// What is fetched in one go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bundle {
    Pair(Pair),
    Judge(JudgeSize),
}

pub(super) struct Model {
    pub name: &'static str,
    pub revision: &'static str,
    /// The weights are last.
    pub files: [File; 3],
    /// What is kept in the place of the published weights.
    pub converted: Option<File>,
}

#[derive(Clone, Copy)]
pub(super) struct File {
    pub name: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

const fn file(name: &'static str, size: u64, sha256: &'static str) -> File {
    File { name, size, sha256 }
}

#[rustfmt::skip]
const ENGLISH_EMBEDDER: Model = Model {
    name: "sentence-transformers/all-mpnet-base-v2",
    revision: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    files: [
        file("config.json", 571, "d46a3e04ded82bba22528424480697d394eeda6a27484e08c5bb2bdf5906cfa0"),
        file("tokenizer.json", 466_021, "b8be2c30ba5dd723a6d5ee26d013da103d5408d92ddcb23747622f9e48f1d842"),
        file("model.safetensors", 437_971_872, "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658"),
    ],
    converted: None,
};

#[rustfmt::skip]
const SMALL_EMBEDDER: Model = Model {
    name: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: [
        file("config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        file("tokenizer.json", 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
        file("model.safetensors", 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    ],
    converted: None,
};

#[rustfmt::skip]
const ENGLISH_RERANKER: Model = Model {
    name: "cross-encoder/ms-marco-MiniLM-L6-v2",
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    files: [
        file("config.json", 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
        file("tokenizer.json", 711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        file("model.safetensors", 90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    ],
    converted: None,
};

#[rustfmt::skip]
const MULTILINGUAL: [Model; 2] = [
    Model {
        name: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        files: [
            file("config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
            file("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
            file("model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        ],
        converted: None,
    },
    Model {
        name: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        revision: "1427fd652930e4ba29e8149678df786c240d8825",
        files: [
            file("config.json", 891, "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77"),
            file("tokenizer.json", 17_082_660, "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626"),
            file("model.safetensors", 470_592_698, "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"),
        ],
        converted: None,
    },
];

#[rustfmt::skip]
const LARGE_JUDGE: Model = Model {
    name: "google/flan-t5-large",
    revision: "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    files: [
        file("config.json", 662, "bfa5beeb5a4630a97f043f071b9b5d858c842604cff5db874680f33b56090c8c"),
        file("tokenizer.json", 2_424_064, "fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a"),
        file("model.safetensors", 3_132_668_804, "a9dd06ce490f139af36e9eb77dd3758b4fd07a08a73d5a1abe5ff2591e2d388e"),
    ],
    converted: Some(file(CONVERTED, 834_391_273, "77316a98cf68c8191a7f945052e993088c9f71b85bb17aee7d35bbc62a2e77e0")),
};

#[rustfmt::skip]
const SMALL_JUDGE: Model = Model {
    name: "google/flan-t5-base",
    revision: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    files: [
        file("config.json", 1404, "7c1853dbfa0e4aac093eb109a358b6ab25fe86b7c15185a91322f0ed26f0f940"),
        file("tokenizer.json", 2_424_064, "fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a"),
        file("model.safetensors", 990_345_061, "1dfb70afdcedceb9f9fae2f9b68e004ad934361fb35b9b2bd50b45ea90790fc8"),
    ],
    converted: Some(file(CONVERTED, 308_607_063, "a24394df922967ddb78a4862678da6b08cbd8778a9542157d5e39dd2b49c3f09")),
};

impl Pair {
    pub const ALL: [Self; 3] = [Self::English, Self::Small, Self::Multilingual];

    pub fn name(self) -> &'static str {
        match self {
            Self::English => "english",
            Self::Small => "small",
            Self::Multilingual => "multilingual",
        }
    }

    /// What its vectors are stored under. Changing one has every passage embedded again.
    pub fn embedder_id(self) -> &'static str {
        match self {
            Self::English => "mpnet",
            Self::Small => "english",
            Self::Multilingual => "multilingual",
        }
    }

    /// The embedder and the reranker.
    pub(super) fn models(self) -> &'static [Model; 2] {
        match self {
            Self::English => &[ENGLISH_EMBEDDER, ENGLISH_RERANKER],
            Self::Small => &[SMALL_EMBEDDER, ENGLISH_RERANKER],
            Self::Multilingual => &MULTILINGUAL,
        }
    }
}

impl JudgeSize {
    pub fn name(self) -> &'static str {
        match self {
            Self::Large => "large",
            Self::Small => "small",
        }
    }

    pub(super) fn model(self) -> &'static Model {
        match self {
            Self::Large => &LARGE_JUDGE,
            Self::Small => &SMALL_JUDGE,
        }
    }
}

impl Bundle {
    pub(super) fn models(self) -> &'static [Model] {
        match self {
            Self::Pair(pair) => pair.models(),
            Self::Judge(size) => std::slice::from_ref(size.model()),
        }
    }

    /// The command that fetches it.
    pub fn command(self) -> String {
        match self {
            Self::Pair(pair) => format!("citewell models fetch {}", pair.name()),
            Self::Judge(size) => format!("citewell models fetch {}-judge", size.name()),
        }
    }
}

impl std::fmt::Display for Bundle {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Pair(pair) => write!(out, "the {} models", pair.name()),
            Self::Judge(size) => write!(out, "the {} judge", size.name()),
        }
    }
}

impl Model {
    /// Each published file, and the file that is kept for it.
    pub fn published_and_kept(&self) -> [(File, File); 3] {
        let [config, tokenizer, weights] = self.files;
        [
            (config, config),
            (tokenizer, tokenizer),
            (weights, self.converted.unwrap_or(weights)),
        ]
    }
}
