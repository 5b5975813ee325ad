# Translates en.ftl, whose comments apply here too. Address the reader as "vous".
# The space before a colon, a question mark or an exclamation mark is a no-break space.

## Conversation

welcome =
    Bonjour, je suis **Citewell**. Je réponds à vos questions à partir des documents de votre organisation et vous indique d’où vient chaque réponse.

    Vous pouvez par exemple demander :

    - À combien de jours de congé ai-je droit par an ?
    - Comment me faire rembourser mes frais de déplacement ?
    - Que faire si je perds mon ordinateur portable ?
help =
    Posez votre question avec vos propres mots. Je réponds à partir des documents que vous avez le droit de lire, en indiquant les sources et leurs étiquettes de confidentialité.

    Dans une conversation de groupe ou un canal, **mentionnez-moi avec @**. Je n’y utilise que ce que tous les participants ont le droit de lire. Si la réponse nécessite d’autres documents, je vous l’envoie en privé.
greeting = Bonjour ! Que souhaitez-vous savoir ?
thanks = Je vous en prie !
farewell = Au revoir ! N’hésitez pas à revenir.

## Answers

searching = Recherche en cours…
not-sure =
    { $number ->
        [one] Je ne sais pas si ce passage répond à votre question. C’est le plus proche que j’aie trouvé.
       *[other] Je ne sais pas si ces passages répondent à votre question. Ce sont les plus proches que j’aie trouvés.
    }
partly-answered = Cela répond à une partie de votre question. Pour l’autre, j’ai un doute : veuillez la poser séparément.
source =
    { $number ->
        [one] Source :
       *[other] Sources :
    }
private-lead = Vous avez demandé dans une conversation partagée : « { $name } » Cette réponse vous est réservée.
also-consulted = Également consulté

## About a source or a reply

document =
    { $number ->
        [one] Voici le document.
       *[other] Ces documents portent ce nom.
    }
not-in-what-was-read = Je n’ai pas trouvé de réponse dans ce que j’ai pu lire.
unread = { $name } pourrait vous aider, d’après son nom. Je n’ai pas pu le lire.
outline = Voici le plan du document, et non un résumé.
variants = Les documents donnent des réponses différentes. Laquelle cherchez-vous ?
more-variants = Il y en a d’autres. Précisez celle que vous cherchez.
from-draft = Ceci provient d’un brouillon, qui n’est pas en vigueur.
from-superseded = Ceci provient d’un document qui n’est plus en vigueur.
from-not-yet-in-force = Ceci provient d’un document qui n’est pas encore en vigueur.
draft = brouillon
superseded = remplacé
not-yet-in-force = pas encore en vigueur
version = version { $name }
recognised = texte reconnu sur une numérisation
quoted-mail = cité d’un message antérieur
items = { $number } éléments sur { $total }
say-more = Écrivez « la suite » pour voir le reste.
end-of-section = C’est la fin de cette section.
contact = Vous pouvez aussi contacter : { $name }.

## Buttons

more = La suite
something-else = Ce n’est pas ce que je voulais dire
show-outline = Voir son plan
summarise = Résume { $name }

## In place of an answer

no-answer = Je n’ai pas trouvé de réponse dans les documents que vous avez le droit de lire.
room-notice = Je n’ai pas de réponse à partager avec tout le monde ici. Vous pouvez m’écrire directement.
recalled = Cette réponse n’est plus disponible.
outage = Je ne peux pas répondre pour le moment, car un service dont j’ai besoin est indisponible. Veuillez réessayer dans quelques instants.
unsendable = Je n’ai malheureusement pas pu transmettre la réponse. Veuillez reposer votre question.
too-fast = Cela fait plus de questions que je ne peux en traiter à la fois. Veuillez patienter un instant, puis réessayer.
too-long = Votre question dépasse { $limit } caractères. Pourriez-vous la raccourcir ?
attachment = Je ne lis pas les fichiers envoyés dans la conversation. Écrivez votre question et je chercherai dans les documents de votre organisation.

## Places in a document

page = Page { $number }
slide = Diapositive { $number }
sheet = Feuille { $number }

## Feedback form

feedback-title = Votre avis
feedback-like = Qu’est-ce qui vous a été utile ?
feedback-dislike = Qu’y avait-il d’inexact ou d’incomplet ?
feedback-placeholder = Ajoutez un commentaire (facultatif)
feedback-submit = Envoyer
feedback-notice = Les personnes qui administrent Citewell dans votre organisation verront votre vote, votre commentaire et votre question.
