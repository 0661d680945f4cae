//! How the assets of one manifest are named and merged. Commands ask these rules, and never which engine the game has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a path becomes a key.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Naming {
    /// `ui/btn_close.png` is `ui.btn_close`, and so a frame of the atlas `ui`.
    Dotted,
    /// `ui/btn_close.png` is `btn_close_png`.
    Egret,
    /// `ui/btn_close`.
    Path,
    /// `ui/btn_close.png`.
    FullPath,
    /// `btn_close`.
    Stem,
    /// `btn_close.png`.
    FileName,
}

/// What decides an image's atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    /// What stands before the first dot of the asset's key.
    Prefix,
    /// The file's folder, and the groups that load it.
    Folder,
    /// The groups that load it.
    Group,
    /// Only the lists under `atlases`.
    List,
    /// The folder above the file that has AssetPack's tag `{tps}` in its name.
    Tag,
}

/// The rules of one manifest.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// The default of `scan`.
    pub naming: Naming,
    /// The default of `atlas`.
    pub grouping: Grouping,
    /// Whether the game asks for a frame as for any asset. Then a frame must not hide an asset, and a group may name a frame.
    pub frames_are_global: bool,
    /// Whether a frame may get a shorter key than its image had.
    pub keys_may_change: bool,
    /// Whether only an image's path decides if it is merged. Code asks for a frame in another way than for a loose image, so a
    /// repaint or an edit of a script must not change which of the two an image is.
    pub merges_by_path: bool,
    /// Whether images are merged only under `keyed = "merge"`, because the game then needs our runtime.
    pub needs_opt_in: bool,
    /// Whether file names carry settings: AssetPack's tags, `.9.png`, and the formats of one sound.
    pub reads_file_names: bool,
    /// Whether numbered frames become animations. With `None` the atlas format decides.
    pub animates: Option<bool>,
    /// Whether the manifest stays in the release after it was written as an engine's own.
    pub is_published: bool,
}

impl Conventions {
    /// A res manifest whose keys the game's code has come to rely on, as in Egret.
    pub const NAMED_BY_GAME: Self = Self {
        naming: Naming::Dotted,
        grouping: Grouping::Prefix,
        frames_are_global: true,
        keys_may_change: false,
        merges_by_path: false,
        needs_opt_in: false,
        reads_file_names: false,
        animates: None,
        is_published: true,
    };

    /// The list that `scan` makes for any other engine. Its keys follow from the paths of the files.
    pub const NAMED_BY_PATH: Self = Self {
        naming: Naming::Path,
        grouping: Grouping::Folder,
        frames_are_global: false,
        keys_may_change: true,
        merges_by_path: true,
        needs_opt_in: false,
        reads_file_names: true,
        animates: Some(true),
        is_published: false,
    };

    /// A Phaser pack or a Pixi manifest. Its images are textures to the game, which has made its own animations of them.
    pub const NAMED_BY_PACK: Self = Self {
        grouping: Grouping::Group,
        frames_are_global: false,
        needs_opt_in: true,
        animates: Some(false),
        ..Self::NAMED_BY_GAME
    };
}
