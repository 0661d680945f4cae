//! Colour, GitHub's annotations, and shell completions.

use crate::project::Project;

fn said(project: &Project, variables: &[(&str, &str)], arguments: &[&str]) -> String {
    let mut command = project.command(arguments);
    let output = command.env_remove("NO_COLOR").env_remove("GITHUB_WORKSPACE").envs(variables.iter().copied()).output();
    String::from_utf8(output.unwrap().stderr).unwrap()
}

#[test]
fn no_color_wins_over_a_terminal() {
    let project = Project::empty();
    for action in ["build", "no-such-action"] {
        assert!(said(&project, &[("CLICOLOR_FORCE", "1")], &[action]).contains('\x1b'));
        assert!(!said(&project, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")], &[action]).contains('\x1b'));
    }
}

#[test]
fn on_github_a_problem_is_an_annotation_of_its_line_in_the_checkout() {
    let project = Project::empty().file("game/aigrette.toml", "");
    let annotations = |arguments| {
        let all = said(&project, &[("GITHUB_ACTIONS", "true")], arguments);
        assert!(!all.contains("##["), "{all}");
        all.lines().filter(|line| line.starts_with("::")).collect::<Vec<_>>().join("\n")
    };
    project.write("game/a,b%.html", "\n<img src='50%.png'>");
    let warning =
        "::warning title=aigrette,file=game/a%2Cb%25.html,line=2,col=11::`50%25.png` is missing%0Ahelp: restore";
    assert!(annotations(&["publish", "game"]).starts_with(warning));
    assert!(!said(&project, &[], &["publish", "game"]).contains("::warning"));
    project.write("game/aigrette.toml", "[[build.commands]]\nuse = 'atlas'\n\"##[x]\\n::error::\" = 1");
    let error = annotations(&["build", "game"]);
    assert!(
        error.starts_with("::error title=aigrette atlas,file=game/aigrette.toml,line=3,col=1::")
            && !error.contains('\n'),
        "{error}"
    );
}

#[test]
fn each_shell_gets_its_completions() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Project::empty().run(&["completions", shell]).exits(0).printed;
        assert!(["aigrette", "publish", "report", "max-size"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
