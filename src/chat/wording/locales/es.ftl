# Translates en.ftl, whose comments apply here too. Address the reader as "usted".

## Conversation

welcome = Hola, soy **{ $name }**.
introduction = Respondo a sus preguntas a partir de los documentos de su organización y le muestro de dónde sale cada respuesta.
examples = Puede preguntar, por ejemplo:
help =
    Pregúnteme con sus propias palabras. Respondo a partir de los documentos que usted puede leer, con sus fuentes y etiquetas de confidencialidad.

    En un chat de grupo o un canal, **mencióneme con @**. Allí solo uso lo que pueden leer todas las personas de la conversación. Si la respuesta requiere otros documentos, se la envío en privado.
greeting = ¡Hola! ¿Qué desea saber?
thanks = ¡De nada!
farewell = ¡Hasta pronto! Pregúnteme cuando quiera.

## Answers

searching = Buscando…
not-sure =
    { $number ->
        [one] No sé con certeza si esto responde a su pregunta. Es lo más cercano que encontré.
       *[other] No sé con certeza si estos fragmentos responden a su pregunta. Son los más cercanos que encontré.
    }
not-stated = No he encontrado ese dato en los documentos. Esto es lo que dicen sobre el tema.
partly-answered = Esto responde a una parte de su pregunta. De la otra no tengo certeza; por favor, hágala por separado.
source =
    { $number ->
        [one] Fuente:
       *[other] Fuentes:
    }
private-lead = Preguntó en una conversación compartida: «{ $name }» Esta respuesta es solo para usted.
also-consulted = También consultado

## About a source or a reply

document =
    { $number ->
        [one] Aquí tiene el documento.
       *[other] Estos documentos tienen ese nombre.
    }
not-in-what-was-read = No encontré ninguna respuesta en lo que pude leer.
unread = { $name } podría servirle, a juzgar por su nombre. No pude leerlo.
outline = Este es el esquema del documento, no un resumen.
variants = Los documentos dan respuestas distintas. ¿A cuál se refiere?
contradicted = Otro documento vigente da una cifra distinta:
more-variants = Hay más. Indique a cuál se refiere.
from-draft = Esto procede de un borrador, que no está en vigor.
from-superseded = Esto procede de un documento que ya no está en vigor.
from-not-yet-in-force = Esto procede de un documento que aún no está en vigor.
draft = borrador
superseded = sustituido
not-yet-in-force = aún no en vigor
version = versión { $name }
recognised = texto reconocido de un escaneo
quoted-mail = citado de un correo anterior
items = { $number } de { $total } elementos
say-more = Escriba «más» para ver el resto.
end-of-section = Aquí termina esta sección.
ask-in =
    Los documentos están en { $name ->
        [en] inglés
        [es] español
        [fr] francés
        [de] alemán
       *[other] { $name }
    }, así que pregunte en ese idioma, por favor.
contact = También puede consultar a: { $name }.

## Buttons

more = Más
something-else = No me refería a eso
show-outline = Ver su esquema
summarise = Resume { $name }

## In place of an answer

no-answer = No encontré ninguna respuesta en los documentos que usted puede leer.
room-notice = No tengo ninguna respuesta que pueda compartir con todos aquí. Puede escribirme directamente.
recalled = Esta respuesta ya no está disponible.
needs-account = Solo puedo responder a quienes han iniciado sesión, ya que las directivas de datos de esta organización deben aplicarse a cada pregunta.
warned = Una directiva de prevención de pérdida de datos de tu organización advierte de que tu pregunta puede contener datos confidenciales.
blocked = Una directiva de prevención de pérdida de datos de tu organización bloquea esa pregunta, así que no la he consultado ni reenviado. Prueba de nuevo sin datos confidenciales, como números de tarjeta o de identidad.
without-model = Mi modelo de lenguaje no estaba disponible, así que puede que se me haya escapado la respuesta.
still-reading = Todavía se están leyendo algunos documentos. Vuelva a preguntar más tarde.
outage = Ahora no puedo responder porque un servicio que necesito no está disponible. Vuelva a intentarlo en unos momentos.
unsendable = Lo siento, no pude entregar la respuesta. Por favor, vuelva a preguntar.
too-fast = Son más preguntas de las que puedo atender a la vez. Por favor, espere un momento y vuelva a preguntar.
too-long = Su pregunta tiene más de { $limit } caracteres. ¿Podría acortarla?
attachment = Solo leo archivos en su chat personal conmigo, y no leo imágenes. Escriba su pregunta y buscaré en los documentos de su organización.

## Places in a document

page = Página { $number }
slide = Diapositiva { $number }
sheet = Hoja { $number }

## Feedback form

feedback-title = Su opinión
feedback-like = ¿Qué le resultó útil?
feedback-dislike = ¿Qué estaba mal o qué faltaba?
feedback-placeholder = Añada un comentario (opcional)
feedback-submit = Enviar
feedback-notice = Quienes administran { $name } en su organización verán su voto, su comentario y su pregunta.

## Asking an expert

expert-offer = Para hablar con una persona, diga «preguntar a un experto».
ask-expert = Preguntar a un experto
see-our-chat = Continúe en su chat personal conmigo.
your-question = Su pregunta
which-desk = Enviar a
goes-to-desk = Su nombre y esta pregunta se envían a { $name }, en su canal de Teams. No se envía nada más.
goes-to-chosen-desk = Su nombre y esta pregunta se envían al canal de Teams de ese equipo. No se envía nada más.
send-question = Enviar
sent-to-desk = Enviada a { $name }. Le escribiré aquí cuando respondan.
question-sent = Enviada. Le escribiré aquí cuando respondan.
choose-desk = Elija quién debe recibir la pregunta.
no-desk = No hay ningún equipo al que enviarla.
desk-delayed = Ahora no puedo contactar con { $name }. He guardado su pregunta y seguiré intentándolo.
desk-declined = { $name } no puede responder a esta pregunta.
desk-lapsed = { $name } no ha respondido a esta pregunta en una semana, así que la he cerrado.
expert-answered = Un experto ha respondido a su pregunta.
verified-by = verificada por { $name }
an-expert = un experto
feedback-ask-expert = Quiero preguntar a un experto

## For experts

question-from = Pregunta de { $name }
question-from-console = Una pregunta que quedó sin respuesta
ticket-open = Abierta
ticket-taken = Asumida por { $name }
ticket-answered = Una pregunta fue respondida por { $name }.
ticket-declined = Una pregunta fue rechazada por { $name }.
ticket-lapsed = Una pregunta quedó una semana sin respuesta y se cerró.
ticket-withdrawn = Se retiró una pregunta.
ticket-hidden = Hay una pregunta oculta mientras alguien ajeno a la organización esté en este canal.
ticket-undelivered = No se pudo enviar la respuesta. La persona la recibirá si vuelve a preguntar.
ticket-reminder = Esta pregunta lleva dos días esperando.
take-ticket = Asumir
answer-ticket = Responder
decline-ticket = Rechazar
not-an-expert = Solo los expertos de este equipo pueden hacerlo.
you-took-it = Es suya.
you-declined-it = Rechazada. Se avisará a quien preguntó.
already-taken = Otra persona ya la ha asumido.
already-closed = Esta pregunta ya está cerrada.
question-for-readers = La pregunta, tal como la verán los lectores
your-answer = Su respuesta
who-may-read = Quién puede leerla
share-unchanged = Las mismas personas que ahora
share-asker = Solo quien preguntó
share-desk = Quien preguntó y los expertos de este equipo
share-members = Toda la organización, sin invitados
which-label = Etiqueta de confidencialidad
no-label = Sin etiqueta
review-by = Usar hasta
rests-on = Dejar de usarla si cambia este documento
no-document = Ningún documento
point-at-passage = O deja la respuesta vacía y elige el pasaje que la contiene
no-passage = Ningún pasaje
answer-or-passage = Escribe una respuesta o elige un pasaje, pero no ambos.
asker-may-not-read = Quien preguntó no puede leer ese documento. Escribe una respuesta propia o elige otro pasaje.
quoted-document-gone = El documento que cita esta respuesta ya no existe. Escribe una respuesta nueva o elimínala.
chosen-document = El documento que eligió
name-is-shown = Los lectores verán su nombre y la fecha de hoy junto a la respuesta.
keep-answer = Guardar esta respuesta
answer-kept = Gracias. Su respuesta se ha guardado y llegará a sus lectores.
invalid-question = La pregunta debe tener entre 1 y { $limit } caracteres.
invalid-answer = La respuesta debe tener entre 1 y { $limit } caracteres.
invalid-choice = Vuelva a elegir los lectores y la etiqueta.
invalid-date = Elija hoy o una fecha posterior.
review-due = Una respuesta que verificó solo se usa hasta el { $name }. Confírmela o elimínela.
review-changed = Una respuesta que verificó se basa en un documento que ha cambiado. No se usará hasta que la confirme.
review = Revisar
remove-answer = Eliminar
not-yours = Esa respuesta ya no existe o ahora es de otra persona.
answer-confirmed = Gracias. La respuesta está confirmada.
answer-overtaken = Alguien ha cambiado esta respuesta desde que usted la abrió, así que no se ha guardado nada. Cierre el formulario y vuelva a abrirlo.
document-gone = El documento en el que se basa esta respuesta ya no existe. Para que la respuesta valga por sí sola, compruebe quién puede leerla y elija «Ningún documento».
owner-left = La persona responsable de una respuesta verificada ya no está en la organización, así que nadie la revisará antes de que caduque. Se puede nombrar a otra en la página «Verified» de la consola.
answer-removed = La respuesta se ha eliminado.

## Calculations

number-of-rows = Número de filas
number-of-values = Número de valores distintos de { $name }
sum-of = Suma de { $name }
average-of = Promedio de { $name }
median-of = Mediana de { $name }
highest =
    { $number ->
        [one] Valor más alto de { $name }
       *[other] Los { $number } valores más altos de { $name }
    }
lowest =
    { $number ->
        [one] Valor más bajo de { $name }
       *[other] Los { $number } valores más bajos de { $name }
    }
grouped-by = { $name } por { $value }
period-of =
    { $value ->
        [day] día de { $name }
        [month] mes de { $name }
        [quarter] trimestre de { $name }
        [year] año de { $name }
       *[other] { $name }
    }
rows = Filas
values-of = Valores de { $name }
where = donde { $name }
and = y
or = o
is = { $name } es { $value }
is-not = { $name } no es { $value }
contains = { $name } contiene «{ $value }»
is-blank = { $name } está en blanco
is-filled = { $name } no está en blanco
is-below = { $name } es menor que { $value }
is-at-most = { $name } es como máximo { $value }
is-at-least = { $name } es como mínimo { $value }
is-above = { $name } es mayor que { $value }
is-before = { $name } es anterior al { $value }
is-until = { $name } es el { $value } o antes
is-from = { $name } es el { $value } o después
is-after = { $name } es posterior al { $value }
rows-of = { $name } de { $value } filas
none-fits = ninguna
shown-so-far = Van { $name } de { $value }.
each-unit = Las filas tienen unidades distintas, así que cada unidad tiene su cifra.
rows-left-out =
    { $number ->
        [one] Se omite una fila sin un valor válido en { $name }.
       *[other] Se omiten { $number } filas sin un valor válido en { $name }.
    }
totals-left-out =
    { $number ->
        [one] El total de la propia tabla no cuenta como fila.
       *[other] Los { $number } totales de la propia tabla no cuentan como filas.
    }
several-tables = Hay más de una tabla que encaja. ¿A cuál te refieres?
several-readings = Eso se puede calcular de más de una forma.
cannot-calculate = No puedo calcular eso.
no-rows = No hay cifras { $name }.
out-of-range = { $name } solo abarca { $value }.
mixed-units = { $name } está en varias unidades o monedas.
ambiguous-dates = En { $name } no sé si va primero el día o el mes.
nearest-table = La tabla más cercana está en { $name }.
money = { $value } { $name }
thousands-separator = { "." }
decimal-separator = ,

## Lists of documents

documents-found =
    { $number ->
        [one] He encontrado un documento.
       *[other] He encontrado { $name } documentos.
    }
at-least-found = He encontrado { $name } documentos, y puede haber más.
none-in-period = No he encontrado ninguno guardado en ese periodo. Estos son los más recientes.
web-page = página web
mail = correo
text-file = texto
in-force = vigente
saved = guardado el { $name }
by-author = de { $name }
author-is = El archivo indica como autor a **{ $name }**.
no-author = El archivo no indica su autor.
end-of-list = Eso es todo.

## Comparisons, changes and summaries

side-is-silent = No he encontrado nada al respecto para { $name }.
from-to = De { $name } a { $value }.
statements = Enunciados: { $name }.
statements-on-that = Enunciados sobre ese tema: { $name }.
count-changed =
    { $number ->
        [one] { $number } modificado
       *[other] { $number } modificados
    }
count-added =
    { $number ->
        [one] { $number } añadido
       *[other] { $number } añadidos
    }
count-removed =
    { $number ->
        [one] { $number } eliminado
       *[other] { $number } eliminados
    }
no-change = Su texto es el mismo.
no-change-on-that = No he encontrado cambios sobre ese tema.
was-now = Antes: { $name } → Ahora: { $value }
added = Añadido: { $name }
removed = Eliminado: { $name }
unchanged = Sin cambios: { $name }
no-other-version = No he encontrado otra versión de { $name } con la que compararla.
section-added = Sección nueva: { $name }
section-removed = Sección eliminada: { $name }
summary-of-parts = El documento es muy largo, así que esto se basa en partes de todo él.

## Help channels

automatic = Esta es una respuesta automática, basada en los documentos de su organización.
solved = Eso lo ha resuelto
glad-it-helped = Me alegro.

## Files that people send

files-read = Lo he leído. Pregúnteme por su contenido o pida su esquema. Es solo para usted, y lo olvido en una hora o cuando diga «olvide el archivo».
files-partly-read = Algunas de sus páginas o partes no tienen texto que yo pueda leer.
files-forgotten = He olvidado los archivos que envió.
file-encrypted = No puedo leer ese archivo, porque está cifrado o tiene contraseña.
file-damaged = No puedo leer ese archivo, porque está dañado. Compruebe que se abre, guárdelo de nuevo y envíemelo.
file-too-large = Ese archivo es demasiado grande. Envíeme la parte que necesita.
file-unsupported = No puedo leer ese tipo de archivo. Envíelo como Word, PowerPoint, Excel, PDF, texto o correo guardado.
file-has-no-text = Ese archivo no tiene texto que yo pueda leer. Si es un escaneo, envíeme una copia con texto real.
file-unknown-label = No conozco la etiqueta de confidencialidad de ese archivo, así que no lo leeré. Un administrador puede añadirla.
file-expired = Mi acceso a ese archivo ha caducado. Envíelo de nuevo. Si falla en el teléfono, envíelo desde un ordenador.
file-elsewhere = Solo obtengo archivos del SharePoint y el OneDrive de su organización. Ese está en otro lugar, o un administrador aún no me ha dado su dirección.
file-unreachable = Ahora mismo no puedo obtener ese archivo. Envíelo de nuevo en un momento.
differences = Estas afirmaciones tratan los mismos temas y no son iguales. Puede haber otras diferencias: indique un punto para compararlos.
no-differences = No he encontrado en los dos afirmaciones parecidas que difieran. Indique un punto para compararlos.
