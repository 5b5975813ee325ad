//! The tags of static site generators in Markdown, such as `[leave]({% page "/leave/" %})`. No reader sees them.

/// Code is left as it is, since there a tag is the subject.
pub fn without_template_tags(markdown: &str) -> String {
    let mut plain = String::with_capacity(markdown.len());
    // Backticks, whether one or a fence of three, open and close code in turn.
    for (index, piece) in markdown.split_inclusive('`').enumerate() {
        if index % 2 == 0 {
            push_without_tags(piece, &mut plain);
        } else {
            plain.push_str(piece);
        }
    }
    plain
}

fn push_without_tags(mut rest: &str, plain: &mut String) {
    while let Some((before, opened)) = rest.split_once("{%")
        && let Some((tag, after)) = opened.split_once("%}")
    {
        plain.push_str(before);
        let is_address = plain.ends_with("](");
        let is_layout = (plain.is_empty() || plain.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'));
        if !is_address && !is_layout {
            // Inside a sentence a tag stands for its last argument, such as a channel's name.
            plain.push_str(tag.split('"').skip(1).step_by(2).last().unwrap_or_default());
        }
        rest = after;
    }
    plain.push_str(rest);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_give_way_to_what_a_reader_sees() {
        let written = "{% include \"top.html\" %}\nSee [leave]({% page \"/leave/\" %}) or ask {% channel \"hr\" %}. Type `{% raw %}`.";
        assert_eq!(
            without_template_tags(written),
            "\nSee [leave]() or ask hr. Type `{% raw %}`."
        );
    }
}
