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
private-lead = Sie haben in einer gemeinsamen Unterhaltung gefragt. Diese Antwort ist nur für Sie.
also-consulted = Ebenfalls herangezogen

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
