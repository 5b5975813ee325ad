# Messages are sent as Markdown. Leave out square brackets: they mark citations.

## Conversation

welcome =
    Hello, I'm **Citewell**. I answer questions from your organisation's documents and show you where each answer comes from.

    You could ask:

    - How many days of annual leave do I get?
    - How do I claim travel expenses?
    - What should I do if I lose my laptop?
help =
    Ask me a question in your own words. I answer from the documents that you may read, with their sources and sensitivity labels.

    In a group chat or channel, **@mention me**. There I use only what everyone in the conversation may read. If your answer needs other documents, I send it to you privately.
greeting = Hello! What would you like to know?
thanks = You're welcome!
farewell = Goodbye! Ask me any time.

## Answers

# Shown whether or not any document matches.
searching = Searching…
not-sure =
    { $number ->
        [one] I'm not sure that this answers your question. It is the closest that I found.
       *[other] I'm not sure that these answer your question. They are the closest that I found.
    }
partly-answered = That answers one part of your question. I'm not sure about the other, so please ask it by itself.
source =
    { $number ->
        [one] Source:
       *[other] Sources:
    }
private-lead = You asked in a shared conversation: “{ $name }” This answer is for you only.
also-consulted = Also consulted

## About a source or a reply

document =
    { $number ->
        [one] Here is the document.
       *[other] These documents have that name.
    }
not-in-what-was-read = I found no answer in what I could read.
unread = { $name } may help, going by its name. I couldn't read it.
outline = This is the document's outline, not a summary.
variants = The documents give different answers. Which do you mean?
more-variants = There are others too. Name the one that you mean.
from-draft = This is from a draft, which is not in force.
from-superseded = This is from a document that is no longer in force.
from-not-yet-in-force = This is from a document that is not yet in force.
draft = draft
superseded = superseded
not-yet-in-force = not yet in force
version = version { $name }
recognised = recognised from a scan
quoted-mail = quoted from an earlier mail
items = { $number } of { $total } items
say-more = Say “more” for the rest.
end-of-section = That is the end of this section.
contact = You can also ask { $name }.

## Buttons

# Citewell must understand these when they come back as messages: see `answer/intent.rs`.
more = More
something-else = That's not what I meant
show-outline = Show its outline
summarise = Summarise { $name }

## In place of an answer
## None of these may hint at whether a document exists.

no-answer = I found no answer in the documents that you may read.
room-notice = I have no answer that I can share with everyone here. You can message me directly.
recalled = This answer is no longer available.
outage = I can't answer right now because a service I rely on is unavailable. Please try again shortly.
unsendable = Sorry, I couldn't deliver the answer. Please ask again.
too-fast = That's more questions than I can take at once. Please wait a moment, then ask again.
too-long = Your question is over { $limit } characters long. Could you shorten it?
attachment = I don't read files sent in chat. Type your question and I'll look in your organisation's documents.

## Places in a document

page = Page { $number }
slide = Slide { $number }
sheet = Sheet { $number }

## Feedback form

feedback-title = Your feedback
feedback-like = What was helpful?
feedback-dislike = What was wrong or missing?
feedback-placeholder = Add a comment (optional)
feedback-submit = Send
feedback-notice = The people who run Citewell in your organisation will see your vote, your comment and your question.
