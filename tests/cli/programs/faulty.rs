//! A program whose commands panic on a file that says `boom`, and read what lies outside the chain.

use aigrette::refs::{Link, Reader};
use aigrette::{File, Globs, ProjectPath, Result, Transform, Work, on_file, on_finish};

fn touchy(file: &File) -> Result<()> {
    assert!(file.contents().text()? != "boom", "it went off");
    Ok(())
}

struct Touchy;

impl Transform for Touchy {
    fn accepts(&self, _: &ProjectPath) -> bool {
        true
    }

    fn transform(&self, file: File, _: &mut Work) -> Result<File> {
        touchy(&file).map(|()| file)
    }
}

impl Reader for Touchy {
    fn accepts(&self, path: &ProjectPath) -> bool {
        path.has_extension(&["list"])
    }

    fn read(&self, _: &ProjectPath, bytes: &[u8]) -> Result<Option<Vec<Link>>> {
        assert!(bytes != b"boom", "it went off");
        Ok(None)
    }
}

#[derive(serde::Deserialize)]
struct Gather {
    file: String,
    globs: Globs,
}

fn main() -> std::process::ExitCode {
    let mut registry = aigrette::builtins();
    registry.add("each", |()| Ok(on_file(|file, _| touchy(&file).map(|()| Some(file)))));
    registry.add("finish", |()| Ok(on_finish(|cx| cx.files().try_for_each(touchy))));
    registry.add_transform("transform", |()| Ok(Touchy)).add_reader(Touchy);
    registry.add_transform("factory", |serde::de::IgnoredAny| -> Result<Touchy> { panic!("it went off") });
    registry.add("gather", |Gather { file, globs }| {
        Ok(on_finish(move |cx| {
            let many = cx.outside_files(&globs)?.into_iter().map(|file| file.contents().clone());
            let texts = cx.outside_file(&file)?.into_iter().chain(many).map(|contents| contents.text());
            let (text, mood) = (texts.collect::<Result<String>>()?, cx.value("mood").unwrap_or_default());
            let loud: String = cx.cached(&text, |_| Ok(text.to_uppercase() + mood))?;
            cx.create_file("gathered.txt", loud)
        }))
    });
    aigrette::run(&registry)
}
