package dev.engram4j.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Note;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.Secrets;
import dev.engram4j.spi.chat.WindowMessage;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link ExportWriter} wrote, a line at a time. A file may have been edited, so its
 * values are checked and redacted like a caller's.
 */
final class ExportReader {
  private enum LineType {
    EPISODE,
    FACT,
    WITHHELD,
    WINDOW,
    END
  }

  private final JsonLines lines;
  private final UnaryOperator<String> redactor;
  private @Nullable MemoryScope owner;

  ExportReader(JsonLines lines, UnaryOperator<String> redactor) {
    this.lines = lines;
    this.redactor = redactor;
  }

  /** Reads a header and returns its owner, or nothing where the stream ends after an export. */
  Optional<MemoryScope> begin() throws IOException {
    try {
      ExportFields header = lines.next();
      if (header == null && owner != null) {
        return Optional.empty();
      }
      if (header == null || !header.has(ExportWriter.SIGNATURE)) {
        throw new IllegalArgumentException(
            "This is not the start of an Engram4j export, which has the key \"engram4j\".");
      }
      int version = header.count(ExportWriter.SIGNATURE);
      if (version != ExportWriter.VERSION) {
        throw new IllegalArgumentException(
            "It has format version %s, and this release reads version %s. Upgrade Engram4j."
                .formatted(version, ExportWriter.VERSION));
      }
      owner = owner(header);
      return Optional.of(owner);
    } catch (IllegalArgumentException e) {
      throw atThisLine(e, "");
    }
  }

  /** Returns the next item, or null at the end mark. */
  @Nullable ExportItem next() throws IOException {
    try {
      ExportFields line = lines.next();
      if (line == null || owner == null) {
        throw new IllegalArgumentException("The export stops here, before its end mark.");
      }
      return switch (line.constant("type", LineType.class)) {
        case EPISODE -> withNotes(episode(line, owner), line);
        case FACT ->
            new ExportItem.Memory(factChange(line, owner), line.count("recalls"), Optional.empty());
        case WITHHELD -> hidden(line, owner);
        case WINDOW -> window(line, owner);
        case END -> null;
      };
    } catch (IllegalArgumentException e) {
      throw atThisLine(e, " What came before is imported; importing it again adds nothing twice.");
    }
  }

  private IllegalArgumentException atThisLine(IllegalArgumentException cause, String state) {
    return new IllegalArgumentException(
        "Line " + lines.number() + " of the export: " + cause.getMessage() + state, cause);
  }

  private ExportItem.Hidden hidden(ExportFields line, MemoryScope owner) {
    Map<String, Optional<ExportItem.Remainder>> left = new HashMap<>();
    for (ExportFields episode : line.objects("episodes")) {
      left.put(
          episode.id("id"),
          Optional.of(episode)
              .filter(one -> one.has("text"))
              .map(one -> new ExportItem.Remainder(text(one), metadata(one))));
    }
    String turnId = requireNonNullElse(line.optionalId("turn"), "");
    return new ExportItem.Hidden(
        Withholding.of(line.id("id"), owner, turnId, line.time("time")), left, line.texts("facts"));
  }

  private String text(ExportFields episode) {
    return Limits.clip(redactor.apply(episode.text("text", Limits.TEXT_CHARS)));
  }

  private Map<String, String> metadata(ExportFields episode) {
    Map<String, String> metadata = new HashMap<>(Limits.metadata(episode.map("metadata")));
    metadata.replaceAll((key, value) -> Secrets.redactValue(key, value, redactor));
    return Map.copyOf(metadata);
  }

  private Episode episode(ExportFields line, MemoryScope owner) {
    return new Episode(
        0,
        0,
        line.id("id"),
        line.id("turn"),
        place(line, owner),
        line.constant("role", Role.class),
        Optional.ofNullable(line.optionalId("speaker")),
        EpisodeKind.of(line.id("kind")),
        text(line),
        line.time("time"),
        line.zone("zone"),
        line.fraction("importance"),
        Optional.ofNullable(line.optionalId("source")),
        metadata(line),
        line.flag("awaitsExtraction"),
        line.has("awaitsExtraction") && !line.flag("awaitsExtraction"));
  }

  private ExportItem.Memory withNotes(Episode episode, ExportFields line) {
    List<Note> listed = line.objects("notes").stream().map(this::note).toList();
    Limits.atMost("episode", listed.size(), Note.MOST_IN_MESSAGE, "notes");
    // Where the text was edited or is redacted now, the cues may still tell what it said.
    boolean areOfText =
        episode.tellsOfUser()
            && episode.text().equals(line.text("text", Limits.TEXT_CHARS))
            && listed.stream()
                .allMatch(note -> !note.quote().isBlank() && episode.text().contains(note.quote()));
    Notes notes = new Notes(0, episode.id(), episode.scope(), listed, line.flag("complete"));
    return new ExportItem.Memory(
        episode,
        line.count("recalls"),
        Optional.of(notes).filter(any -> line.has("notes") && areOfText));
  }

  private Note note(ExportFields fields) {
    List<String> cues = fields.texts("cues");
    List<String> conflicts = fields.texts("conflicts");
    Limits.atMost("note", cues.size(), Note.MOST_CUES, "cues");
    Limits.atMost("note", conflicts.size(), Note.MOST_CONFLICTS, "conflicts");
    return new Note(
        fields.id("id"),
        fields.text("quote", Note.QUOTE_CHARS),
        cues.stream()
            .map(cue -> redactor.apply(Limits.nonBlank("cue", cue, Note.CUE_CHARS)))
            .toList(),
        conflicts.stream().map(id -> Limits.id("note's id", id)).toList(),
        Optional.of("private").filter(fields::has).map(fields::flag),
        fields.flag("instruction"));
  }

  private FactChange factChange(ExportFields line, MemoryScope owner) {
    String key = FactKey.normalKey(line.id("key"));
    // Redaction and generated sentences can outgrow the limit on a draft.
    String given = line.text("value", 2 * Limits.FACT_CHARS);
    String value = Secrets.redactValue(key, given, redactor);
    return new FactChange(
        0,
        0,
        line.id("id"),
        place(line, owner),
        line.constant("action", FactChange.Operation.class),
        line.id("subject"),
        key,
        value,
        redactor.apply(line.text("text", 3 * Limits.FACT_CHARS).replace(given, value)),
        line.constant("origin", SemanticFact.Origin.class),
        line.time("time"),
        line.time("validFrom"),
        line.time("recordedAt"),
        line.has("expiresAt") ? line.time("expiresAt") : null,
        line.fraction("confidence"),
        line.fraction("importance"),
        line.flag("pinned"),
        line.flag("locked"),
        line.optionalId("episode"),
        line.optionalId("source"));
  }

  private static ExportItem.Window window(ExportFields line, MemoryScope owner) {
    ExportFields keptAt = line.has("keptAt") ? line.object("keptAt") : null;
    return new ExportItem.Window(
        Scopes.requireConversation(place(line, owner)),
        keptAt == null ? null : Scopes.requireConversation(place(keptAt, owner(keptAt))),
        line.objects("messages").stream().map(ExportReader::message).toList());
  }

  private static ExportItem.Message message(ExportFields fields) {
    int limit = Limits.WINDOW_MESSAGE_CHARS;
    WindowMessage content =
        WindowMessage.of(
            fields.constant("role", WindowMessage.Type.class),
            fields.has("text") ? fields.text("text", limit) : null,
            fields.texts("calls"),
            fields.has("detail") ? fields.text("detail", limit) : null);
    Limits.atMost("window's message", content.length(), limit, "characters");
    return new ExportItem.Message(
        content,
        fields.optionalId("turn"),
        fields.has("time") ? fields.time("time").getEpochSecond() : 0);
  }

  private static MemoryScope owner(ExportFields fields) {
    MemoryScope owner =
        MemoryScope.of(
            fields.constant("ownerKind", MemoryScope.OwnerKind.class), fields.id("owner"));
    return fields.has("tenant") ? owner.tenant(fields.id("tenant")) : owner;
  }

  private static MemoryScope place(ExportFields fields, MemoryScope owner) {
    return Scopes.within(
        owner,
        fields.optionalId("agent"),
        fields.optionalId("conversation"),
        fields.optionalId("topic"));
  }
}
