# Translates en.ftl, whose comments apply here too. Address the reader as "vous".
# The space before a colon, a question mark or an exclamation mark is a no-break space.

## Conversation

welcome = Bonjour, je suis **{ $name }**.
introduction = Je réponds à vos questions à partir des documents de votre organisation et vous indique d’où vient chaque réponse.
examples = Vous pouvez par exemple demander :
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
not-stated = Je n'ai pas trouvé cette précision dans les documents. Voici ce qu'ils disent à ce sujet.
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
contradicted = Un autre document en vigueur donne un chiffre différent :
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
ask-in =
    Les documents sont en { $name ->
        [en] anglais
        [es] espagnol
        [fr] français
        [de] allemand
       *[other] { $name }
    }, merci de poser votre question dans cette langue.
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
needs-account = Je ne peux répondre qu'aux personnes connectées, car les stratégies de données de cette organisation doivent s'appliquer à chaque question.
warned = Une stratégie de protection contre la perte de données de votre organisation signale que votre question peut contenir des données sensibles.
blocked = Une stratégie de protection contre la perte de données de votre organisation bloque cette question : je ne l'ai ni traitée ni transmise. Réessayez sans données sensibles, comme des numéros de carte ou d'identité.
without-model = Mon modèle de langage n'était pas disponible, j'ai donc pu manquer la réponse.
still-reading = Certains documents sont encore en cours de lecture. Reposez votre question plus tard.
outage = Je ne peux pas répondre pour le moment, car un service dont j’ai besoin est indisponible. Veuillez réessayer dans quelques instants.
unsendable = Je n’ai malheureusement pas pu transmettre la réponse. Veuillez reposer votre question.
too-fast = Cela fait plus de questions que je ne peux en traiter à la fois. Veuillez patienter un instant, puis réessayer.
too-long = Votre question dépasse { $limit } caractères. Pourriez-vous la raccourcir ?
attachment = Je ne lis les fichiers que dans votre conversation personnelle avec moi, et pas les images. Écrivez votre question et je chercherai dans les documents de votre organisation.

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
feedback-notice = Les personnes qui administrent { $name } dans votre organisation verront votre vote, votre commentaire et votre question.

## Asking an expert

expert-offer = Pour joindre une personne, dites « demander à un expert ».
ask-expert = Demander à un expert
see-our-chat = Veuillez continuer dans votre conversation avec moi.
your-question = Votre question
which-desk = Envoyer à
goes-to-desk = Votre nom et cette question sont envoyés à { $name }, dans son canal Teams. Rien d’autre n’est envoyé.
goes-to-chosen-desk = Votre nom et cette question sont envoyés dans le canal Teams de cette équipe. Rien d’autre n’est envoyé.
send-question = Envoyer
sent-to-desk = Envoyée à { $name }. Je vous écrirai ici dès la réponse.
question-sent = Envoyée. Je vous écrirai ici dès la réponse.
choose-desk = Choisissez qui doit recevoir la question.
no-desk = Il n’y a aucune équipe à qui l’envoyer.
desk-delayed = Je ne peux pas joindre { $name } pour le moment. J’ai gardé votre question et je réessaierai.
desk-declined = { $name } ne peut pas répondre à cette question.
desk-lapsed = { $name } n’a pas répondu à cette question en une semaine. Je l’ai donc close.
expert-answered = Un expert a répondu à votre question.
verified-by = vérifiée par { $name }
an-expert = un expert
feedback-ask-expert = Je souhaite demander à un expert

## For experts

question-from = Question de { $name }
question-from-console = Une question restée sans réponse
ticket-open = Ouverte
ticket-taken = Prise en charge par { $name }
ticket-answered = Une question a été traitée par { $name }.
ticket-declined = Une question a été refusée par { $name }.
ticket-lapsed = Une question est restée une semaine sans réponse et a été close.
ticket-withdrawn = Une question a été retirée.
ticket-hidden = Une question est masquée tant qu’une personne extérieure à l’organisation est dans ce canal.
ticket-undelivered = La réponse n’a pas pu être envoyée. La personne l’obtiendra si elle repose la question.
ticket-reminder = Cette question attend depuis deux jours.
take-ticket = Prendre en charge
answer-ticket = Répondre
decline-ticket = Refuser
not-an-expert = Seuls les experts de cette équipe peuvent le faire.
you-took-it = Elle est à vous.
you-declined-it = Refusée. La personne en est informée.
already-taken = Quelqu’un d’autre l’a prise en charge.
already-closed = Cette question est déjà close.
question-for-readers = La question, telle que les lecteurs la verront
your-answer = Votre réponse
who-may-read = Qui peut la lire
share-unchanged = Les mêmes personnes qu’actuellement
share-asker = Seulement la personne qui a posé la question
share-desk = Cette personne et les experts de l’équipe
share-members = Toute l’organisation, sans les invités
which-label = Étiquette de confidentialité
no-label = Aucune étiquette
review-by = À utiliser jusqu’au
rests-on = Ne plus l’utiliser si ce document change
no-document = Aucun document
point-at-passage = Ou laissez la réponse vide, et choisissez le passage qui la contient
no-passage = Aucun passage
answer-or-passage = Rédigez une réponse ou choisissez un passage, mais pas les deux.
asker-may-not-read = La personne qui a posé la question ne peut pas lire ce document. Rédigez une réponse, ou choisissez un autre passage.
quoted-document-gone = Le document que cite cette réponse n’existe plus. Rédigez une nouvelle réponse, ou supprimez-la.
chosen-document = Le document que vous avez choisi
name-is-shown = Les lecteurs verront votre nom et la date du jour à côté de la réponse.
keep-answer = Conserver cette réponse
answer-kept = Merci. Votre réponse est conservée et parviendra à ses lecteurs.
invalid-question = La question doit compter de 1 à { $limit } caractères.
invalid-answer = La réponse doit compter de 1 à { $limit } caractères.
invalid-choice = Choisissez de nouveau les lecteurs et l’étiquette.
invalid-date = Choisissez aujourd’hui ou une date ultérieure.
review-due = Une réponse que vous avez vérifiée n’est utilisée que jusqu’au { $name }. Veuillez la confirmer ou la supprimer.
review-changed = Une réponse que vous avez vérifiée repose sur un document qui a changé. Elle n’est plus utilisée avant votre confirmation.
review = Réviser
remove-answer = Supprimer
not-yours = Cette réponse n’existe plus ou appartient à quelqu’un d’autre.
answer-confirmed = Merci. La réponse est confirmée.
answer-overtaken = Cette réponse a été modifiée depuis que vous l’avez ouverte, et rien n’a été enregistré. Fermez ce formulaire et rouvrez-le.
document-gone = Le document sur lequel repose cette réponse n’existe plus. Pour que la réponse vaille seule, vérifiez qui peut la lire et choisissez « Aucun document ».
owner-left = La personne responsable d’une réponse vérifiée est partie, et personne ne la relira avant son expiration. On peut en désigner une autre sur la page « Verified » de la console.
answer-removed = La réponse est supprimée.

## Calculations

number-of-rows = Nombre de lignes
number-of-values = Nombre de valeurs distinctes de { $name }
sum-of = Somme de { $name }
average-of = Moyenne de { $name }
median-of = Médiane de { $name }
highest =
    { $number ->
        [one] Valeur la plus élevée de { $name }
       *[other] Les { $number } valeurs les plus élevées de { $name }
    }
lowest =
    { $number ->
        [one] Valeur la plus basse de { $name }
       *[other] Les { $number } valeurs les plus basses de { $name }
    }
grouped-by = { $name } par { $value }
period-of =
    { $value ->
        [day] jour de { $name }
        [month] mois de { $name }
        [quarter] trimestre de { $name }
        [year] année de { $name }
       *[other] { $name }
    }
rows = Lignes
values-of = Valeurs de { $name }
where = où { $name }
and = et
or = ou
is = { $name } est { $value }
is-not = { $name } n’est pas { $value }
contains = { $name } contient « { $value } »
is-blank = { $name } est vide
is-filled = { $name } n’est pas vide
is-below = { $name } est inférieur à { $value }
is-at-most = { $name } est au plus { $value }
is-at-least = { $name } est au moins { $value }
is-above = { $name } est supérieur à { $value }
is-before = { $name } est avant le { $value }
is-until = { $name } est le { $value } ou avant
is-from = { $name } est le { $value } ou après
is-after = { $name } est après le { $value }
rows-of = { $name } lignes sur { $value }
none-fits = aucune
shown-so-far = Cela fait { $name } sur { $value }.
each-unit = Les lignes sont dans des unités différentes : chaque unité a son chiffre.
rows-left-out =
    { $number ->
        [one] Une ligne sans valeur utilisable dans { $name } est écartée.
       *[other] { $number } lignes sans valeur utilisable dans { $name } sont écartées.
    }
totals-left-out =
    { $number ->
        [one] Le total du tableau ne compte pas comme une ligne.
       *[other] Les { $number } totaux du tableau ne comptent pas comme des lignes.
    }
several-tables = Plusieurs tableaux conviennent. Duquel s’agit-il ?
several-readings = Cela peut se calculer de plusieurs façons.
cannot-calculate = Je ne peux pas calculer cela.
no-rows = Il n’y a pas de chiffres { $name }.
out-of-range = { $name } ne couvre que { $value }.
mixed-units = { $name } est dans plusieurs unités ou devises.
ambiguous-dates = Dans { $name }, je ne sais pas si le jour ou le mois vient en premier.
nearest-table = Le tableau le plus proche est dans { $name }.
money = { $value } { $name }
thousands-separator = { "\u202F" }
decimal-separator = ,

## Lists of documents

documents-found =
    { $number ->
        [one] J’ai trouvé un document.
       *[other] J’ai trouvé { $name } documents.
    }
at-least-found = J’ai trouvé { $name } documents, et il peut y en avoir d’autres.
none-in-period = Je n’en ai trouvé aucun enregistré dans cette période. Voici les plus récents.
web-page = page web
mail = courriel
text-file = texte
in-force = en vigueur
saved = enregistré le { $name }
by-author = par { $name }
author-is = Le fichier indique **{ $name }** comme auteur.
no-author = Le fichier n’indique pas son auteur.
end-of-list = C’est tout.

## Comparisons, changes and summaries

side-is-silent = Je n’ai rien trouvé à ce sujet pour { $name }.
from-to = De { $name } à { $value }.
statements = Énoncés : { $name }.
statements-on-that = Énoncés sur ce sujet : { $name }.
count-changed =
    { $number ->
        [one] { $number } modifié
       *[other] { $number } modifiés
    }
count-added =
    { $number ->
        [one] { $number } ajouté
       *[other] { $number } ajoutés
    }
count-removed =
    { $number ->
        [one] { $number } supprimé
       *[other] { $number } supprimés
    }
no-change = Leur texte est le même.
no-change-on-that = Je n’ai trouvé aucun changement sur ce sujet.
was-now = Avant : { $name } → Maintenant : { $value }
added = Ajouté : { $name }
removed = Supprimé : { $name }
unchanged = Inchangé : { $name }
no-other-version = Je n'ai pas trouvé d'autre version de { $name } à comparer.
section-added = Nouvelle section : { $name }
section-removed = Section supprimée : { $name }
summary-of-parts = Le document est très long : ceci repose sur des extraits pris tout au long.

## Help channels

automatic = Ceci est une réponse automatique, tirée des documents de votre organisation.
solved = C'est résolu
glad-it-helped = Tant mieux.

## Files that people send

files-read = Je l'ai lu. Posez-moi vos questions ou demandez son plan. Il n'est que pour vous, et je l'oublie dans une heure, ou quand vous dites « oubliez le fichier ».
files-partly-read = Certaines de ses pages ou parties n'ont pas de texte que je puisse lire.
files-forgotten = J'ai oublié les fichiers que vous avez envoyés.
file-encrypted = Je ne peux pas lire ce fichier, car il est chiffré ou protégé par un mot de passe.
file-damaged = Je ne peux pas lire ce fichier, car il est endommagé. Vérifiez qu'il s'ouvre, enregistrez-le à nouveau et renvoyez-le.
file-too-large = Ce fichier est trop volumineux. Envoyez-moi la partie dont vous avez besoin.
file-unsupported = Je ne lis pas ce type de fichier. Envoyez-le en Word, PowerPoint, Excel, PDF, texte ou courriel enregistré.
file-has-no-text = Ce fichier n'a pas de texte que je puisse lire. Si c'est un scan, envoyez-moi une copie avec du vrai texte.
file-unknown-label = Je ne connais pas l'étiquette de confidentialité de ce fichier, donc je ne le lis pas. Un administrateur peut l'ajouter.
file-expired = Mon accès à ce fichier a expiré. Renvoyez-le. Si cela échoue sur un téléphone, envoyez-le depuis un ordinateur.
file-elsewhere = Je ne récupère des fichiers que depuis le SharePoint et le OneDrive de votre organisation. Celui-ci est ailleurs, ou un administrateur ne m'a pas encore donné leur adresse.
file-unreachable = Je ne peux pas récupérer ce fichier pour l'instant. Renvoyez-le dans un moment.
differences = Ces énoncés portent sur les mêmes sujets et ne sont pas identiques. Il peut y avoir d'autres différences : indiquez un point de comparaison.
no-differences = Je n'ai pas trouvé dans ces deux documents d'énoncés proches qui diffèrent. Indiquez un point de comparaison.
