# Translates en.ftl, whose comments apply here too. Address the reader as "Sie".

## Conversation

welcome =
    Hallo, ich bin **Citewell**. Ich beantworte Fragen aus den Dokumenten Ihrer Organisation und zeige Ihnen, woher jede Antwort stammt.

    Fragen Sie zum Beispiel:

    - Wie viele Urlaubstage habe ich im Jahr?
    - Wie rechne ich Reisekosten ab?
    - Was muss ich tun, wenn ich meinen Laptop verliere?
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
outage = Ich kann gerade nicht antworten, weil ein benötigter Dienst nicht verfügbar ist. Bitte versuchen Sie es gleich noch einmal.
unsendable = Leider konnte ich die Antwort nicht zustellen. Bitte fragen Sie noch einmal.
too-fast = Das sind mehr Fragen, als ich auf einmal bearbeiten kann. Bitte warten Sie kurz und fragen Sie dann noch einmal.
too-long = Ihre Frage ist länger als { $limit } Zeichen. Könnten Sie sie kürzen?
attachment = Dateien aus dem Chat lese ich nicht. Schreiben Sie mir Ihre Frage, dann suche ich in den Dokumenten Ihrer Organisation.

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
feedback-notice = Wer Citewell in Ihrer Organisation betreibt, sieht Ihre Bewertung, Ihren Kommentar und Ihre Frage.
