package dev.engram4j.internal.store.format;

import static dev.engram4j.internal.store.format.Json.constant;
import static dev.engram4j.internal.store.format.Json.number;
import static dev.engram4j.internal.store.format.Json.optionalText;
import static dev.engram4j.internal.store.format.Json.required;
import static dev.engram4j.internal.store.format.Json.text;
import static dev.engram4j.internal.store.format.Json.time;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads one owner's entries from JSON, sharing equal values among them. Not thread-safe. */
final class EntryReader {
  private final MemoryScope owner;
  private final Map<Object, Object> shared = new HashMap<>();

  EntryReader(MemoryScope owner) {
    this.owner = owner;
  }

  List<Entry> read(byte[] json) {
    return Json.list(Json.read(json), this::entry);
  }

  private Entry entry(JsonNode node) {
    String type = text(node, "type");
    return switch (type) {
      case "episode" -> episode(node);
      case "statement" -> factChange(node);
      case "notes" ->
          new Notes(
              number(node, "serial"),
              text(node, "episode"),
              scope(node),
              Json.list(node.path("notes"), EntryReader::note),
              node.path("complete").asBoolean());
      case "withholding" ->
          new Withholding(
              number(node, "serial"),
              text(node, "id"),
              owner,
              text(node, "turn"),
              time(node, "time"),
              number(node, "asker"),
              number(node, "wording"),
              numbers(node, "held"),
              numbers(node, "sentences"));
      case "window" ->
          new WindowChange(
              scope(node),
              node.path("reset").asBoolean(),
              Json.list(node.path("dropped"), JsonNode::asLong),
              Json.list(node.path("added"), this::slot));
      case "owner" -> new Entry.Owner(wholeScope(node));
      case "link" ->
          new Entry.WindowLink(
              number(node, "serial"), scope(node), wholeScope(required(node, "window")));
      case "forward" -> new Entry.Forward(wholeScope(node));
      case "progress" -> new Entry.Progress(text(node, "task"), number(node, "upTo"));
      case "claim" ->
          new Entry.Claim(
              text(node, "task"),
              text(node, "holder"),
              time(node, "until"),
              node.path("attempt").asInt());
      case "recalled" -> recalled(node);
      case "segment" ->
          new Segment(
              number(node, "first"),
              number(node, "last"),
              text(node, "id"),
              node.path("size").asInt(),
              text(node, "cards"),
              Json.list(node.path("standing"), JsonNode::asLong));
      default -> throw Json.tooNew("an entry of type " + Quoting.quote(type));
    };
  }

  private Episode episode(JsonNode node) {
    Map<String, String> metadata = new HashMap<>();
    JsonNode fields = node.path("metadata");
    fields.fieldNames().forEachRemaining(key -> metadata.put(key, text(fields, key)));
    return new Episode(
        number(node, "serial"),
        place(node),
        text(node, "id"),
        share(text(node, "turn")),
        scope(node),
        constant(node, "role", Role.class),
        share(Optional.ofNullable(optionalText(node, "speaker"))),
        share(EpisodeKind.of(text(node, "kind"))),
        text(node, "text"),
        time(node, "time"),
        share(ZoneId.of(text(node, "zone"))),
        required(node, "importance").asDouble(),
        share(Optional.ofNullable(optionalText(node, "source"))),
        Map.copyOf(metadata),
        node.path("extract").asBoolean(),
        !node.path("extract").asBoolean(true));
  }

  private FactChange factChange(JsonNode node) {
    return new FactChange(
        number(node, "serial"),
        place(node),
        text(node, "id"),
        scope(node),
        constant(node, "action", FactChange.Operation.class),
        share(text(node, "subject")),
        share(text(node, "key")),
        text(node, "value"),
        text(node, "text"),
        constant(node, "origin", SemanticFact.Origin.class),
        time(node, "said"),
        time(node, "from"),
        time(node, "recorded"),
        node.has("expires") ? time(node, "expires") : null,
        required(node, "confidence").asDouble(),
        required(node, "importance").asDouble(),
        node.path("pinned").asBoolean(),
        node.path("locked").asBoolean(),
        optionalText(node, "episode"),
        optionalText(node, "source"));
  }

  private static Note note(JsonNode node) {
    return new Note(
        text(node, "id"),
        text(node, "quote"),
        Json.list(node.path("cues"), JsonNode::asText),
        Json.list(node.path("conflicts"), JsonNode::asText),
        Optional.ofNullable(node.get("private")).map(JsonNode::asBoolean),
        node.path("instruction").asBoolean());
  }

  private WindowChange.Slot slot(JsonNode node) {
    String turn = optionalText(node, "turn");
    return new WindowChange.Slot(
        number(node, "serial"),
        constant(node, "from", WindowMessage.Type.class),
        turn == null ? null : share(turn),
        node.path("episode").asLong(),
        optionalText(node, "blob"),
        node.path("second").asLong());
  }

  private static Entry recalled(JsonNode node) {
    Map<Long, Integer> counts = new HashMap<>();
    node.path("counts").forEach(pair -> counts.put(pair.path(0).asLong(), pair.path(1).asInt()));
    return new Entry.Recalled(counts);
  }

  private static Set<Long> numbers(JsonNode node, String field) {
    return Set.copyOf(Json.list(node.path(field), JsonNode::asLong));
  }

  private static long place(JsonNode node) {
    return node.path("place").asLong(number(node, "serial"));
  }

  private MemoryScope scope(JsonNode node) {
    return share(within(owner, node));
  }

  private static MemoryScope wholeScope(JsonNode node) {
    MemoryScope owner =
        MemoryScope.of(
            constant(node, "ownerKind", MemoryScope.OwnerKind.class), text(node, "owner"));
    String tenant = optionalText(node, "tenant");
    return within(tenant == null ? owner : owner.tenant(tenant), node);
  }

  private static MemoryScope within(MemoryScope owner, JsonNode node) {
    return Scopes.within(
        owner,
        optionalText(node, "agent"),
        optionalText(node, "conversation"),
        optionalText(node, "topic"));
  }

  @SuppressWarnings("unchecked") // The map takes each value to an equal one.
  private <T> T share(T value) {
    return (T) shared.computeIfAbsent(value, same -> same);
  }
}
