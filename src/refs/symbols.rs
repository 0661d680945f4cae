//! What the code of one file does with asset keys, and the names that it shares with other files.

use serde::{Deserialize, Serialize};

/// What a file does with a resource or a group that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Use {
    /// An Egret sheet has a frame of that name, whatever the `subkeys` of its resource say.
    Holds,
    /// A skin or a script tiles, slices or bends the image. It must not be trimmed or rotated.
    Stretches,
    /// A script asks for the list of the group's resources, and would get an atlas in their place.
    Lists,
    /// A script frees the resource, which a frame does not allow.
    SinglesOut,
    /// A script does something that fails on a frame, such as `getResByUrl` or `getSourceImage`.
    NeedsWhole,
    /// A script reads the colours of the image's pixels.
    ReadsPixels,
    /// A script gets the resource or the frame, and nowhere asks whether there is one.
    Gets,
    /// A script loads the group.
    Loads,
    /// A Tiled map has a tileset of that name, or one whose image has that name before its extension.
    Tiles,
    /// A page states Egret's texture scale factor, which is the name. The name is empty if a script sets the factor.
    ScalesTextures,
    /// A Phaser or a Pixi game shows the texture of this key, or plays the sound.
    Shows,
    /// Its code gives this key to a texture or a sound. `*` stands for a key that the code computes.
    Defines,
}

/// What a script needs from other files, and what it offers them. A function's name ends in `()`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Symbols {
    /// The constants that it uses and does not define, and its functions whose arguments it uses.
    pub wanted: Vec<(Use, String)>,
    /// The values of its constants, and the arguments that it hands to functions.
    pub held: Vec<(String, SymbolValue)>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SymbolValue {
    Text(String),
    Constant(String),
}
