//! Greetings, thanks and farewells, in the four languages that Citewell speaks.

use super::tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Courtesy {
    /// Says nothing by itself: "please", or the bot's name.
    Filler,
    Greeting,
    Thanks,
    Farewell,
}

/// Folded phrases, separated by commas.
const PHRASES: [(Courtesy, &str); 4] = [
    (
        Courtesy::Filler,
        "citewell,please,por favor,bitte,s il vous plait,s il te plait,quick question",
    ),
    (
        Courtesy::Greeting,
        "hi,hello,hey,hi there,hello there,hey there,hi all,hello all,hi everyone,hello everyone,hi team,hey team,good morning,\
         good afternoon,good evening,hola,buenos dias,buenas tardes,buenas,bonjour,bonsoir,salut,hallo,guten morgen,\
         guten tag,moin,servus",
    ),
    (
        Courtesy::Thanks,
        "thanks,thank you,thx,many thanks,thanks a lot,thanks so much,thank you very much,thank you so much,thanks all,\
         thanks everyone,cheers,ok,okay,great,perfect,super,got it,gracias,muchas gracias,vale,perfecto,merci,\
         merci beaucoup,d accord,parfait,danke,danke schon,dankeschon,vielen dank,alles klar",
    ),
    (
        Courtesy::Farewell,
        "bye,goodbye,bye bye,see you,that s all,that is all,adios,hasta luego,au revoir,a bientot,tschuss,\
         auf wiedersehen",
    ),
];
const LONGEST_PHRASE: usize = 4;

/// The courtesies that a message opens with, and the rest of it.
pub fn split_courtesies(message: &str) -> (Vec<Courtesy>, &str) {
    let mut found = Vec::new();
    let mut rest = message;
    let mut after_punctuation = message;
    while let Some((courtesy, tail)) = opening_phrase(rest) {
        found.push(courtesy);
        rest = tail.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '¿');
        // "Great Britain" and "OK button" begin with a courtesy's word, and aren't one.
        let is_set_apart = rest.is_empty() || !tail.strip_suffix(rest).unwrap_or_default().trim().is_empty();
        if is_set_apart || courtesy <= Courtesy::Greeting {
            after_punctuation = rest;
        }
    }
    (found, after_punctuation)
}

/// The longest phrase that the text begins with, and what follows it.
fn opening_phrase(text: &str) -> Option<(Courtesy, &str)> {
    let word_ends = text
        .char_indices()
        .filter(|(_, c)| !c.is_alphanumeric() && *c != '-')
        .map(|(offset, _)| offset);
    let mut longest = None;
    for end in word_ends.chain([text.len()]).take(LONGEST_PHRASE * 2) {
        let (start, tail) = text.split_at(end);
        if !start.ends_with(char::is_alphanumeric) {
            continue;
        }
        let words: Vec<_> = tokens(start).into_iter().map(|token| token.text).collect();
        let said = words.join(" ");
        if !PHRASES
            .iter()
            .any(|(_, list)| list.split(',').any(|phrase| phrase.starts_with(&said)))
        {
            break;
        }
        if let Some((courtesy, _)) = PHRASES
            .iter()
            .find(|(_, list)| list.split(',').any(|phrase| phrase == said))
        {
            longest = Some((*courtesy, tail));
        }
    }
    longest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opening_courtesy_is_cut_off_and_a_word_of_the_question_is_not() {
        for (message, rest) in [
            ("Hi Citewell, how long is leave?", "how long is leave?"),
            ("hello how long is leave", "how long is leave"),
            ("Got it. Thanks! And in Spain?", "And in Spain?"),
            ("¡Hola! ¿Cuántos días tengo?", "¿Cuántos días tengo?"),
            ("ok thanks, bye", ""),
            ("Great Britain per diem?", "Great Britain per diem?"),
            ("hi-vis jacket rules", "hi-vis jacket rules"),
        ] {
            assert_eq!(split_courtesies(message).1, rest);
        }
    }
}
