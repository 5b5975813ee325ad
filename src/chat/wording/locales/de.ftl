# Translates en.ftl, whose comments apply here too. Address the reader as "Sie".

## Conversation

welcome = Hallo, ich bin **{ $name }**.
introduction = Ich beantworte Fragen aus den Dokumenten Ihrer Organisation und zeige Ihnen, woher jede Antwort stammt.
examples = Fragen Sie zum Beispiel:
help =
    Fragen Sie mich in Ihren eigenen Worten. Ich antworte aus den Dokumenten, die Sie lesen dürfen, und nenne die Quellen mit ihren Vertraulichkeitsbezeichnungen.

    In einem Gruppenchat oder Kanal **erwähnen Sie mich bitte mit @**. Dort verwende ich nur, was alle in der Unterhaltung lesen dürfen. Sind für die Antwort andere Dokumente nötig, sende ich sie Ihnen privat.
greeting = Hallo! Was möchten Sie wissen?
thanks = Gern geschehen!
farewell = Auf Wiedersehen! Fragen Sie jederzeit wieder.

## Answers

searching = Suche läuft…
not-sure =
    { $number ->
        [one] Ich bin nicht sicher, ob das Ihre Frage beantwortet. Diese Stelle kommt ihr am nächsten.
       *[other] Ich bin nicht sicher, ob das Ihre Frage beantwortet. Diese Stellen kommen ihr am nächsten.
    }
not-stated = Dazu habe ich in den Dokumenten keine Angabe gefunden. Das steht dort zu diesem Thema.
partly-answered = Das beantwortet einen Teil Ihrer Frage. Beim anderen bin ich nicht sicher; bitte stellen Sie ihn einzeln.
source =
    { $number ->
        [one] Quelle:
       *[other] Quellen:
    }
private-lead = Sie haben in einer gemeinsamen Unterhaltung gefragt: „{ $name }“ Diese Antwort ist nur für Sie.
also-consulted = Ebenfalls herangezogen

## About a source or a reply

document =
    { $number ->
        [one] Hier ist das Dokument.
       *[other] Diese Dokumente tragen diesen Namen.
    }
not-in-what-was-read = In dem, was ich lesen konnte, habe ich keine Antwort gefunden.
unread = { $name } könnte dem Namen nach helfen. Ich konnte die Datei nicht lesen.
outline = Dies ist die Gliederung des Dokuments, keine Zusammenfassung.
variants = Die Dokumente geben verschiedene Antworten. Welche meinen Sie?
contradicted = Ein anderes gültiges Dokument nennt eine andere Zahl:
more-variants = Es gibt noch weitere. Nennen Sie die, die Sie meinen.
from-draft = Dies stammt aus einem Entwurf, der nicht in Kraft ist.
from-superseded = Dies stammt aus einem Dokument, das nicht mehr gilt.
from-not-yet-in-force = Dies stammt aus einem Dokument, das noch nicht gilt.
draft = Entwurf
superseded = abgelöst
not-yet-in-force = noch nicht in Kraft
version = Version { $name }
recognised = aus einem Scan erkannt
quoted-mail = aus einer früheren E-Mail zitiert
items = { $number } von { $total } Einträgen
say-more = Schreiben Sie „mehr“ für den Rest.
end-of-section = Hier endet dieser Abschnitt.
ask-in =
    Die Dokumente sind auf { $name ->
        [en] Englisch
        [es] Spanisch
        [fr] Französisch
        [de] Deutsch
       *[other] { $name }
    }, bitte fragen Sie daher in dieser Sprache.
contact = Weitere Auskunft: { $name }.

## Buttons

more = Mehr
something-else = Das meinte ich nicht
show-outline = Gliederung zeigen
summarise = Fasse { $name } zusammen

## In place of an answer

no-answer = In den Dokumenten, die Sie lesen dürfen, habe ich keine Antwort gefunden.
room-notice = Ich habe keine Antwort, die ich hier mit allen teilen kann. Sie können mir direkt schreiben.
recalled = Diese Antwort ist nicht mehr verfügbar.
needs-account = Ich kann nur angemeldeten Personen antworten, da die Datenrichtlinien dieser Organisation für jede Frage gelten müssen.
warned = Eine Richtlinie Ihrer Organisation zur Verhinderung von Datenverlust warnt, dass Ihre Frage vertrauliche Angaben enthalten könnte.
blocked = Eine Richtlinie Ihrer Organisation zur Verhinderung von Datenverlust sperrt diese Frage. Ich habe sie daher weder bearbeitet noch weitergegeben. Versuchen Sie es ohne vertrauliche Angaben wie Karten- oder Ausweisnummern.
without-model = Mein Sprachmodell war nicht verfügbar, daher habe ich die Antwort vielleicht übersehen.
still-reading = Einige Dokumente werden noch gelesen. Fragen Sie bitte später noch einmal.
outage = Ich kann gerade nicht antworten, weil ein benötigter Dienst nicht verfügbar ist. Bitte versuchen Sie es gleich noch einmal.
unsendable = Leider konnte ich die Antwort nicht zustellen. Bitte fragen Sie noch einmal.
too-fast = Das sind mehr Fragen, als ich auf einmal bearbeiten kann. Bitte warten Sie kurz und fragen Sie dann noch einmal.
too-long = Ihre Frage ist länger als { $limit } Zeichen. Könnten Sie sie kürzen?
attachment = Dateien lese ich nur in Ihrem eigenen Chat mit mir, und keine Bilder. Schreiben Sie mir Ihre Frage, dann suche ich in den Dokumenten Ihrer Organisation.

## Places in a document

page = Seite { $number }
slide = Folie { $number }
sheet = Blatt { $number }

## Feedback form

feedback-title = Ihr Feedback
feedback-like = Was war hilfreich?
feedback-dislike = Was war falsch oder hat gefehlt?
feedback-placeholder = Kommentar hinzufügen (optional)
feedback-submit = Senden
feedback-notice = Wer { $name } in Ihrer Organisation betreibt, sieht Ihre Bewertung, Ihren Kommentar und Ihre Frage.

## Asking an expert

expert-offer = Um einen Menschen zu erreichen, schreiben Sie „Experten fragen“.
ask-expert = Experten fragen
see-our-chat = Bitte fahren Sie in Ihrem persönlichen Chat mit mir fort.
your-question = Ihre Frage
which-desk = Senden an
goes-to-desk = Ihr Name und diese Frage gehen an { $name }, in den Teams-Kanal. Sonst wird nichts gesendet.
goes-to-chosen-desk = Ihr Name und diese Frage gehen in den Teams-Kanal dieser Stelle. Sonst wird nichts gesendet.
send-question = Senden
sent-to-desk = An { $name } gesendet. Ich melde mich hier, sobald die Antwort da ist.
question-sent = Gesendet. Ich melde mich hier, sobald die Antwort da ist.
choose-desk = Wählen Sie, wer die Frage erhalten soll.
no-desk = Es gibt keine Stelle, an die ich das senden kann.
desk-delayed = Ich erreiche { $name } gerade nicht. Ihre Frage ist gespeichert, und ich versuche es weiter.
desk-declined = { $name } kann diese Frage nicht beantworten.
desk-lapsed = { $name } hat diese Frage eine Woche lang nicht beantwortet. Ich habe sie geschlossen.
expert-answered = Ihre Frage wurde von einer Fachperson beantwortet.
verified-by = bestätigt von { $name }
an-expert = einer Fachperson
feedback-ask-expert = Ich möchte Experten fragen

## For experts

question-from = Frage von { $name }
question-from-console = Eine Frage, die ohne Antwort blieb
ticket-open = Offen
ticket-taken = Übernommen von { $name }
ticket-answered = Eine Frage wurde von { $name } beantwortet.
ticket-declined = Eine Frage wurde von { $name } abgelehnt.
ticket-lapsed = Eine Frage blieb eine Woche ohne Antwort und wurde geschlossen.
ticket-withdrawn = Eine Frage wurde zurückgezogen.
ticket-hidden = Eine Frage ist ausgeblendet, solange jemand von außerhalb der Organisation in diesem Kanal ist.
ticket-undelivered = Die Antwort konnte nicht zugestellt werden. Die Person erhält sie, wenn sie erneut fragt.
ticket-reminder = Diese Frage wartet seit zwei Tagen.
take-ticket = Übernehmen
answer-ticket = Antworten
decline-ticket = Ablehnen
not-an-expert = Das können nur die Fachleute dieser Stelle.
you-took-it = Sie haben die Frage übernommen.
you-declined-it = Abgelehnt. Die fragende Person wird benachrichtigt.
already-taken = Jemand anderes hat sie übernommen.
already-closed = Diese Frage ist bereits geschlossen.
question-for-readers = Die Frage, wie Lesende sie sehen werden
your-answer = Ihre Antwort
who-may-read = Wer sie lesen darf
share-unchanged = Dieselben Personen wie bisher
share-asker = Nur die fragende Person
share-desk = Die fragende Person und die Fachleute dieser Stelle
share-members = Alle in der Organisation, ohne Gäste
which-label = Vertraulichkeitsbezeichnung
no-label = Keine Bezeichnung
review-by = Verwenden bis
rests-on = Nicht mehr verwenden, wenn sich dieses Dokument ändert
no-document = Kein Dokument
point-at-passage = Oder lassen Sie die Antwort leer, und wählen Sie die Textstelle, die sie enthält
no-passage = Keine Textstelle
answer-or-passage = Schreiben Sie entweder eine Antwort, oder wählen Sie eine Textstelle.
asker-may-not-read = Die fragende Person darf dieses Dokument nicht lesen. Schreiben Sie eine eigene Antwort, oder wählen Sie eine andere Textstelle.
quoted-document-gone = Das Dokument, das diese Antwort zitiert, gibt es nicht mehr. Schreiben Sie eine neue Antwort, oder entfernen Sie sie.
chosen-document = Das gewählte Dokument
name-is-shown = Lesende sehen Ihren Namen und das heutige Datum neben der Antwort.
keep-answer = Antwort speichern
answer-kept = Danke. Ihre Antwort ist gespeichert und geht an die Leseberechtigten.
invalid-question = Die Frage muss 1 bis { $limit } Zeichen haben.
invalid-answer = Die Antwort muss 1 bis { $limit } Zeichen haben.
invalid-choice = Wählen Sie Leseberechtigte und Bezeichnung erneut.
invalid-date = Wählen Sie heute oder ein späteres Datum.
review-due = Eine von Ihnen bestätigte Antwort wird nur bis { $name } verwendet. Bitte bestätigen oder entfernen Sie sie.
review-changed = Eine von Ihnen bestätigte Antwort beruht auf einem Dokument, das sich geändert hat. Sie wird erst nach Ihrer Bestätigung wieder verwendet.
review = Prüfen
remove-answer = Entfernen
not-yours = Diese Antwort gibt es nicht mehr, oder sie gehört jetzt jemand anderem.
answer-confirmed = Danke. Die Antwort ist bestätigt.
answer-overtaken = Diese Antwort wurde geändert, seit Sie sie geöffnet haben. Es wurde nichts gespeichert. Schließen Sie das Formular und öffnen Sie es erneut.
document-gone = Das Dokument, auf dem diese Antwort beruht, gibt es nicht mehr. Soll die Antwort für sich stehen, prüfen Sie, wer sie lesen darf, und wählen Sie „Kein Dokument“.
owner-left = Die Person, die für eine bestätigte Antwort zuständig war, ist ausgeschieden. Niemand prüft die Antwort, bevor sie abläuft. Auf der Seite „Verified“ der Konsole lässt sich jemand anderes eintragen.
answer-removed = Die Antwort ist entfernt.

## Calculations

number-of-rows = Anzahl der Zeilen
number-of-values = Anzahl verschiedener Werte von { $name }
sum-of = Summe von { $name }
average-of = Durchschnitt von { $name }
median-of = Median von { $name }
highest =
    { $number ->
        [one] Höchster Wert von { $name }
       *[other] Die { $number } höchsten Werte von { $name }
    }
lowest =
    { $number ->
        [one] Niedrigster Wert von { $name }
       *[other] Die { $number } niedrigsten Werte von { $name }
    }
grouped-by = { $name } nach { $value }
period-of =
    { $value ->
        [day] Tag von { $name }
        [month] Monat von { $name }
        [quarter] Quartal von { $name }
        [year] Jahr von { $name }
       *[other] { $name }
    }
rows = Zeilen
values-of = Werte von { $name }
where = mit der Bedingung { $name }
and = und
or = oder
is = { $name } ist { $value }
is-not = { $name } ist nicht { $value }
contains = { $name } enthält „{ $value }“
is-blank = { $name } ist leer
is-filled = { $name } ist ausgefüllt
is-below = { $name } ist kleiner als { $value }
is-at-most = { $name } ist höchstens { $value }
is-at-least = { $name } ist mindestens { $value }
is-above = { $name } ist größer als { $value }
is-before = { $name } liegt vor dem { $value }
is-until = { $name } liegt am oder vor dem { $value }
is-from = { $name } liegt am oder nach dem { $value }
is-after = { $name } liegt nach dem { $value }
rows-of = { $name } von { $value } Zeilen
none-fits = keine
shown-so-far = Das sind { $name } von { $value }.
each-unit = Die Zeilen haben verschiedene Einheiten, daher hat jede Einheit ihre eigene Zahl.
rows-left-out =
    { $number ->
        [one] Eine Zeile ohne brauchbaren Wert in { $name } bleibt außen vor.
       *[other] { $number } Zeilen ohne brauchbaren Wert in { $name } bleiben außen vor.
    }
totals-left-out =
    { $number ->
        [one] Die Summenzeile der Tabelle zählt nicht mit.
       *[other] Die { $number } Summenzeilen der Tabelle zählen nicht mit.
    }
several-tables = Mehrere Tabellen passen. Welche ist gemeint?
several-readings = Das lässt sich auf mehrere Arten berechnen.
cannot-calculate = Das kann ich nicht berechnen.
no-rows = Es gibt keine Zahlen { $name }.
out-of-range = { $name } umfasst nur { $value }.
mixed-units = { $name } hat mehrere Einheiten oder Währungen.
ambiguous-dates = In { $name } ist unklar, ob der Tag oder der Monat vorn steht.
nearest-table = Die nächstliegende Tabelle steht in { $name }.
money = { $value } { $name }
thousands-separator = { "." }
decimal-separator = ,

## Lists of documents

documents-found =
    { $number ->
        [one] Ich habe ein Dokument gefunden.
       *[other] Ich habe { $name } Dokumente gefunden.
    }
at-least-found = Ich habe { $name } Dokumente gefunden, und es kann weitere geben.
none-in-period = Ich habe keines gefunden, das in diesem Zeitraum gespeichert wurde. Das sind die neuesten.
web-page = Webseite
mail = E-Mail
text-file = Text
in-force = gültig
saved = gespeichert am { $name }
by-author = von { $name }
author-is = Die Datei nennt **{ $name }** als Autor.
no-author = Die Datei nennt keinen Autor.
end-of-list = Das ist alles.

## Comparisons, changes and summaries

side-is-silent = Für { $name } habe ich dazu nichts gefunden.
from-to = Von { $name } zu { $value }.
statements = Aussagen: { $name }.
statements-on-that = Aussagen zu diesem Thema: { $name }.
count-changed = { $number } geändert
count-added = { $number } hinzugefügt
count-removed = { $number } entfernt
no-change = Ihr Text ist derselbe.
no-change-on-that = Zu diesem Thema habe ich keine Änderung gefunden.
was-now = Vorher: { $name } → Jetzt: { $value }
added = Hinzugefügt: { $name }
removed = Entfernt: { $name }
unchanged = Unverändert: { $name }
no-other-version = Ich habe keine andere Fassung von { $name } zum Vergleich gefunden.
section-added = Neuer Abschnitt: { $name }
section-removed = Abschnitt entfernt: { $name }
summary-of-parts = Das Dokument ist sehr lang, daher beruht dies auf Teilen aus dem ganzen Text.

## Help channels

automatic = Dies ist eine automatische Antwort aus den Dokumenten Ihrer Organisation.
solved = Das hat geholfen
glad-it-helped = Das freut mich.

## Files that people send

files-read = Ich habe es gelesen. Fragen Sie mich danach oder nach der Gliederung. Es ist nur für Sie, und ich vergesse es in einer Stunde oder wenn Sie „Datei vergessen“ sagen.
files-partly-read = Einige Seiten oder Teile haben keinen Text, den ich lesen kann.
files-forgotten = Ich habe die Dateien vergessen, die Sie geschickt haben.
file-encrypted = Ich kann diese Datei nicht lesen, weil sie verschlüsselt ist oder ein Kennwort hat.
file-damaged = Ich kann diese Datei nicht lesen, weil sie beschädigt ist. Prüfen Sie, ob sie sich öffnet, speichern Sie sie neu und schicken Sie sie noch einmal.
file-too-large = Diese Datei ist zu groß für mich. Schicken Sie mir den Teil, den Sie brauchen.
file-unsupported = Diese Art von Datei kann ich nicht lesen. Schicken Sie sie als Word, PowerPoint, Excel, PDF, Text oder gespeicherte E-Mail.
file-has-no-text = Diese Datei hat keinen Text, den ich lesen kann. Wenn es ein Scan ist, schicken Sie mir eine Kopie mit echtem Text.
file-unknown-label = Ich kenne die Vertraulichkeitsbezeichnung dieser Datei nicht und lese sie deshalb nicht. Ein Administrator kann sie hinzufügen.
file-expired = Mein Zugriff auf diese Datei ist abgelaufen. Bitte schicken Sie sie noch einmal. Wenn das am Telefon nicht klappt, schicken Sie sie vom Computer.
file-elsewhere = Ich hole Dateien nur aus dem SharePoint und OneDrive Ihrer Organisation. Diese liegt woanders, oder ein Administrator hat mir deren Adresse noch nicht genannt.
file-unreachable = Ich kann diese Datei gerade nicht abrufen. Bitte schicken Sie sie gleich noch einmal.
differences = Diese Aussagen betreffen dieselben Themen und sind nicht gleich. Es kann weitere Unterschiede geben: Nennen Sie einen Punkt für den Vergleich.
no-differences = Ich habe in beiden keine ähnlichen Aussagen gefunden, die voneinander abweichen. Nennen Sie einen Punkt für den Vergleich.
