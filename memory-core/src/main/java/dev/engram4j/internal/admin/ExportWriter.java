package dev.engram4j.internal.admin;

import static dev.engram4j.internal.store.format.Json.putIfPresent;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Json;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.spi.chat.WindowMessage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Writes an export, whose format is public and independent of the journal's: a header, a line for
 * each item, and an end mark by which a file that was cut short is known. {@link ExportReader}
 * reads it.
 */
final class ExportWriter {
  /** The header's first key, whose value is {@link #VERSION}. */
  static final String SIGNATURE = "engram4j";

  static final int VERSION = 1;

  private final OutputStream out;

  ExportWriter(OutputStream out) {
    this.out = new BufferedOutputStream(out, 1 << 16);
  }

  void begin(MemoryScope owner) throws IOException {
    writeLine(owner(owner, Json.object().put(SIGNATURE, VERSION)));
  }

  void write(ExportItem.Memory memory) throws IOException {
    ObjectNode line =
        memory.entry() instanceof Episode episode
            ? episode(episode)
            : factChange((FactChange) memory.entry());
    memory.notes().ifPresent(notes -> Json.putNotes(notes, line));
    writeLine(memory.recalls() > 0 ? line.put("recalls", memory.recalls()) : line);
  }

  void write(ExportItem.Hidden hidden) throws IOException {
    Withholding withholding = hidden.withholding();
    ObjectNode line =
        line("withheld").put("id", withholding.id()).put("time", withholding.time().toString());
    putIfPresent(line, "turn", withholding.isRequest() ? withholding.turnId() : null);
    ArrayNode episodes = line.putArray("episodes");
    new TreeMap<>(hidden.left())
        .forEach(
            (id, left) -> {
              ObjectNode node = episodes.addObject().put("id", id);
              left.ifPresent(
                  rest ->
                      new TreeMap<>(rest.metadata())
                          .forEach(node.put("text", rest.text()).putObject("metadata")::put));
            });
    hidden.facts().stream().sorted().forEach(line.putArray("facts")::add);
    writeLine(line);
  }

  void write(ExportItem.Window window) throws IOException {
    ObjectNode line = Json.putPlace(window.conversation(), line("window"));
    if (window.keptAt() != null) {
      Json.putPlace(window.keptAt(), owner(window.keptAt(), line.putObject("keptAt")));
    }
    ArrayNode messages = line.putArray("messages");
    for (ExportItem.Message message : window.messages()) {
      WindowMessage content = message.content();
      ObjectNode node = messages.addObject().put("role", name(content.type()));
      putIfPresent(node, "turn", message.turnId());
      putIfPresent(
          node,
          "time",
          message.second() == 0 ? null : Instant.ofEpochSecond(message.second()).toString());
      putIfPresent(node, "text", content.text());
      if (!content.callIds().isEmpty()) {
        content.callIds().forEach(node.putArray("calls")::add);
      }
      putIfPresent(node, "detail", content.detail());
    }
    writeLine(line);
  }

  void end() throws IOException {
    writeLine(line("end"));
    out.flush();
  }

  private void writeLine(ObjectNode line) throws IOException {
    out.write(Json.write(line));
    out.write('\n');
  }

  private static ObjectNode line(String type) {
    return Json.object().put("type", type);
  }

  private static ObjectNode episode(Episode episode) {
    ObjectNode line = line("episode").put("id", episode.id()).put("turn", episode.turnId());
    Json.putPlace(episode.scope(), line)
        .put("time", episode.time().toString())
        .put("zone", episode.zone().getId())
        .put("role", name(episode.role()))
        .put("kind", episode.kind().name())
        .put("text", episode.text())
        .put("importance", episode.importance());
    episode.speaker().ifPresent(speaker -> line.put("speaker", speaker));
    episode.source().ifPresent(source -> line.put("source", source));
    if (!episode.metadata().isEmpty()) {
      new TreeMap<>(episode.metadata()).forEach(line.putObject("metadata")::put);
    }
    // As in the journal, an explicit false marks a message that is exempt from extraction.
    return episode.awaitsExtraction() || episode.withoutFacts()
        ? line.put("awaitsExtraction", episode.awaitsExtraction())
        : line;
  }

  private static ObjectNode factChange(FactChange change) {
    ObjectNode line = line("fact").put("id", change.id());
    Json.putPlace(change.scope(), line)
        .put("time", change.saidAt().toString())
        .put("action", name(change.action()))
        .put("subject", change.subject())
        .put("key", change.key())
        .put("value", change.value())
        .put("text", change.text())
        .put("origin", name(change.origin()))
        .put("confidence", change.confidence())
        .put("importance", change.importance())
        .put("pinned", change.pinned())
        .put("validFrom", change.validFrom().toString())
        .put("recordedAt", change.recordedAt().toString());
    if (change.locked()) {
      line.put("locked", true);
    }
    putIfPresent(line, "expiresAt", Objects.toString(change.expiresAt(), null));
    putIfPresent(line, "episode", change.episodeId());
    putIfPresent(line, "source", change.source());
    return line;
  }

  private static ObjectNode owner(MemoryScope scope, ObjectNode node) {
    scope.tenant().ifPresent(tenant -> node.put("tenant", tenant));
    return node.put("ownerKind", name(scope.ownerKind())).put("owner", scope.ownerId());
  }

  static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
