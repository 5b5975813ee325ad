# Messages are sent as Markdown. Leave out square brackets: they mark citations.

## Conversation

welcome = Hello, I'm **{ $name }**.
introduction = I answer questions from your organisation's documents and show you where each answer comes from.
examples = You could ask:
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
not-stated = I didn't find that stated in the documents. This is what they say on the subject.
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
contradicted = Another document in force gives a different figure:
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
ask-in =
    The documents are in { $name ->
        [en] English
        [es] Spanish
        [fr] French
        [de] German
       *[other] { $name }
    }, so please ask in that language.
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
needs-account = I can answer only people who are signed in, since this organisation's data policies must apply to each question.
warned = Your organisation's data loss prevention policy warns that your question may have sensitive details in it.
blocked = Your organisation's data loss prevention policy blocks that question, so I haven't looked into it or passed it on. Try again without any sensitive details, such as card or identity numbers.
without-model = My language model wasn't available, so I may have missed the answer.
still-reading = Some documents are still being read, so ask again later.
outage = I can't answer right now because a service I rely on is unavailable. Please try again shortly.
unsendable = Sorry, I couldn't deliver the answer. Please ask again.
too-fast = That's more questions than I can take at once. Please wait a moment, then ask again.
too-long = Your question is over { $limit } characters long. Could you shorten it?
attachment = I read files only in your own chat with me, and no pictures. Type your question and I'll look in your organisation's documents.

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
feedback-notice = The people who run { $name } in your organisation will see your vote, your comment and your question.

## Asking an expert

expert-offer = To reach a person, say “ask an expert”.
ask-expert = Ask an expert
see-our-chat = Please go on in your own chat with me.
your-question = Your question
which-desk = Send it to
goes-to-desk = Your name and this question go to { $name }, in its Teams channel. Nothing else is sent.
goes-to-chosen-desk = Your name and this question go to that desk's Teams channel. Nothing else is sent.
send-question = Send
sent-to-desk = Sent to { $name }. I'll write to you here when they answer.
question-sent = Sent. I'll write to you here when they answer.
choose-desk = Choose who should get the question.
no-desk = There is no desk to send this to.
desk-delayed = I can't reach { $name } just now. I have kept your question, and will keep trying.
desk-declined = { $name } can't answer this question.
desk-lapsed = { $name } hasn't answered this question in a week, so I have closed it.
expert-answered = An expert has answered your question.
verified-by = verified by { $name }
an-expert = an expert
feedback-ask-expert = I'd like to ask an expert

## For experts

question-from = Question from { $name }
question-from-console = A question that got no answer
ticket-open = Open
ticket-taken = Taken by { $name }
ticket-answered = A question was answered by { $name }.
ticket-declined = A question was declined by { $name }.
ticket-lapsed = A question got no answer in a week, and was closed.
ticket-withdrawn = A question was withdrawn.
ticket-hidden = A question is hidden while someone from outside the organisation is in this channel.
ticket-undelivered = The answer couldn't be sent to the asker. They get it if they ask again.
ticket-reminder = This question has waited for two days.
take-ticket = Take it
answer-ticket = Answer
decline-ticket = Decline
not-an-expert = Only this desk's experts can do that.
you-took-it = It is yours.
you-declined-it = Declined. The asker is told.
already-taken = Someone else has taken it.
already-closed = This question is closed already.
question-for-readers = The question, as readers will see it
your-answer = Your answer
who-may-read = Who may read it
share-unchanged = The same people as now
share-asker = Only the asker
share-desk = The asker and this desk's experts
share-members = Everyone in the organisation, but no guests
which-label = Sensitivity label
no-label = No label
review-by = Use it until
rests-on = Stop using it if this document changes
no-document = No document
point-at-passage = Or leave the answer empty, and choose the passage that has it
no-passage = No passage
answer-or-passage = Either write an answer or choose a passage.
asker-may-not-read = The asker may not read that document. Write an answer of your own, or choose another passage.
quoted-document-gone = The document that this answer quotes is gone. Write a new answer, or remove it.
chosen-document = The document that you chose
name-is-shown = Readers see your name and today's date beside the answer.
keep-answer = Keep this answer
answer-kept = Thank you. Your answer is kept, and goes to its readers.
invalid-question = The question must have 1 to { $limit } characters.
invalid-answer = The answer must have 1 to { $limit } characters.
invalid-choice = Choose the readers and the label again.
invalid-date = Choose today or a later date.
review-due = An answer that you verified is used only until { $name }. Please confirm it or remove it.
review-changed = An answer that you verified rests on a document that has changed. It isn't used until you confirm it.
review = Review it
remove-answer = Remove it
not-yours = That answer is gone, or is someone else's now.
answer-confirmed = Thank you. The answer is confirmed.
answer-overtaken = Someone has changed this answer since you opened it, so nothing was saved. Close this form and open it again.
document-gone = The document that this answer rests on is gone. To let the answer stand by itself, check who may read it and choose “No document”.
owner-left = The owner of a verified answer has left, so nobody will review it before it runs out. An editor can name a new owner on the console's Verified page.
answer-removed = The answer is removed.

## Calculations

number-of-rows = Number of rows
number-of-values = Number of different values of { $name }
sum-of = Sum of { $name }
average-of = Average of { $name }
median-of = Median of { $name }
highest =
    { $number ->
        [one] Highest { $name }
       *[other] Top { $number }: { $name }
    }
lowest =
    { $number ->
        [one] Lowest { $name }
       *[other] Bottom { $number }: { $name }
    }
grouped-by = { $name } by { $value }
period-of =
    { $value ->
        [day] day of { $name }
        [month] month of { $name }
        [quarter] quarter of { $name }
        [year] year of { $name }
       *[other] { $name }
    }
rows = Rows
values-of = Values of { $name }
where = where { $name }
and = and
or = or
is = { $name } is { $value }
is-not = { $name } is not { $value }
contains = { $name } contains “{ $value }”
is-blank = { $name } is blank
is-filled = { $name } is filled in
is-below = { $name } is below { $value }
is-at-most = { $name } is at most { $value }
is-at-least = { $name } is at least { $value }
is-above = { $name } is above { $value }
is-before = { $name } is before { $value }
is-until = { $name } is on or before { $value }
is-from = { $name } is on or after { $value }
is-after = { $name } is after { $value }
rows-of = { $name } of { $value } rows
none-fits = none
shown-so-far = That is { $name } of { $value }.
each-unit = The rows are in different units, so each unit has its own figure.
rows-left-out =
    { $number ->
        [one] One row is left out, since it has no usable { $name }.
       *[other] { $number } rows are left out, since they have no usable { $name }.
    }
totals-left-out =
    { $number ->
        [one] The table's own total isn't counted as a row.
       *[other] The table's own { $number } totals aren't counted as rows.
    }
several-tables = More than one table fits. Which do you mean?
several-readings = That can be calculated in more than one way.
cannot-calculate = I can't calculate that.
no-rows = There are no figures { $name }.
out-of-range = { $name } covers only { $value }.
mixed-units = { $name } is in several units or currencies.
ambiguous-dates = In { $name }, I can't tell whether the day or the month comes first.
nearest-table = The nearest table is in { $name }.
money = { $name }{ $value }
thousands-separator = ,
decimal-separator = { "." }

## Lists of documents

documents-found =
    { $number ->
        [one] I found one document.
       *[other] I found { $name } documents.
    }
at-least-found = I found { $name } documents, and there may be more.
none-in-period = I found none that was saved in that period. These are the latest.
web-page = web page
mail = mail
text-file = text
in-force = in force
saved = saved { $name }
by-author = by { $name }
author-is = The file names **{ $name }** as its author.
no-author = The file doesn't name its author.
end-of-list = That is all.

## Comparisons, changes and summaries

side-is-silent = I found nothing on that for { $name }.
from-to = From { $name } to { $value }.
statements = Statements: { $name }.
statements-on-that = Statements on that subject: { $name }.
count-changed = { $number } changed
count-added = { $number } added
count-removed = { $number } removed
no-change = Their text is the same.
no-change-on-that = I found no change on that subject.
was-now = Was: { $name } → Now: { $value }
added = Added: { $name }
removed = Removed: { $name }
unchanged = Unchanged: { $name }
no-other-version = I found no other version of { $name } to compare it with.
section-added = New section: { $name }
section-removed = Section removed: { $name }
summary-of-parts = The document is very long, so this rests on parts from all through it.

## Help channels

automatic = This is an automatic reply, from your organisation's documents.
solved = That solved it
glad-it-helped = Glad to hear it.

## Files that people send

files-read = I have read this. Ask me about it, or ask for its outline. It is for you alone, and I forget it in an hour, or when you say “forget the file”.
files-partly-read = Some of its pages or parts have no text that I can read.
files-forgotten = I have forgotten the files that you sent.
file-encrypted = I can't read that file, because it is encrypted or has a password.
file-damaged = I can't read that file, because it is damaged. Check that it opens, save it again, and send me that.
file-too-large = That file is too large for me. Send me the part that you need.
file-unsupported = I can't read that kind of file. Send it as Word, PowerPoint, Excel, PDF, text or a saved mail.
file-has-no-text = That file has no text that I can read. If it is a scan, send me a copy with real text.
file-unknown-label = I don't know that file's sensitivity label, so I won't read it. An administrator can add the label.
file-expired = My access to that file has expired. Please send it again. If that fails on a phone, send it from a computer.
file-elsewhere = I fetch files only from your organisation's own SharePoint and OneDrive. That one is elsewhere, or an administrator has yet to give me their address.
file-unreachable = I can't fetch that file right now. Please send it again shortly.
differences = These statements are on the same subjects, and aren't the same. There may be other differences: name a point to compare them on.
no-differences = I found no statements in these two that are alike and differ. Name a point to compare them on.
