package dev.engram4j.internal.chat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.erase.ToolEchoes;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.support.Clip;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Shows memories to a model. The form is JSON, so that no stored text can pass for anything but a
 * string, and its size is bounded.
 */
final class Listing {
  static final int MAX_CHARS = 20_000;
  private static final int TEXT_CHARS = 1_000;
  private static final int CONTEXT_CHARS = 300;

  private Listing() {}

  static String of(List<? extends MemoryItem> items) {
    return render(items.stream().map(item -> describe(item, item.text())).toList());
  }

  static String of(Recollection found) {
    return render(
        Stream.concat(
                found.hits().stream().map(Listing::describe),
                found.statements().stream()
                    .filter(
                        statement ->
                            found.hits().stream()
                                .noneMatch(hit -> hit.passage().contains(statement.passage())))
                    .map(hit -> describe(hit).put("type", "statement")))
            .toList());
  }

  /** Confirms a write, with the ids that a later call may need. */
  static String saved(List<? extends MemoryItem> items) {
    ObjectNode result = JsonNodeFactory.instance.objectNode();
    ArrayNode ids = result.putArray("saved");
    items.forEach(item -> ids.add(item.id()));
    if (items.isEmpty()) {
      result.put("note", "Nothing was stored: the application filters such text out.");
    }
    return result.toString();
  }

  private static String render(List<ObjectNode> items) {
    ObjectNode result = JsonNodeFactory.instance.objectNode();
    result.put(
        "note",
        items.isEmpty()
            ? "Nothing found."
            : ToolEchoes.LISTING_NOTE + " Where two disagree, the later one counts.");
    ArrayNode memories = result.putArray("memories");
    int chars = 0;
    for (ObjectNode item : items) {
      chars += item.toString().length();
      if (chars > MAX_CHARS) {
        result.put("left_out", items.size() - memories.size());
        break;
      }
      memories.add(item);
    }
    return result.toString();
  }

  private static ObjectNode describe(Hit hit) {
    ObjectNode node = describe(hit.memory(), hit.passage());
    if (hit.isOutdated()) {
      node.put("outdated", true);
    }
    for (EpisodicEntry near : hit.surrounding()) {
      node.withArrayProperty("surrounding")
          .addObject()
          .put("role", name(near.role()))
          .put("text", Clip.ends(near.text(), CONTEXT_CHARS));
    }
    return node;
  }

  private static ObjectNode describe(MemoryItem item, String text) {
    ObjectNode node = JsonNodeFactory.instance.objectNode().put("id", item.id());
    if (item instanceof SemanticFact fact) {
      node.put("type", "fact")
          .put("subject", fact.subject())
          .put("key", fact.key())
          .put("value", Clip.ends(fact.value(), TEXT_CHARS))
          .put("status", name(fact.status()))
          .put("since", fact.validFrom().truncatedTo(ChronoUnit.SECONDS).toString());
      fact.validUntil()
          .ifPresent(end -> node.put("until", end.truncatedTo(ChronoUnit.SECONDS).toString()));
      fact.source().ifPresent(source -> node.put("source", source));
      if (fact instanceof Fact stored
          && stored.isLocked()
          && fact.status() == SemanticFact.Status.CURRENT) {
        node.put("locked", Block.LOCKED);
      }
    } else if (item instanceof EpisodicEntry episode) {
      node.put("type", "episode")
          .put("kind", episode.kind().name())
          .put("role", name(episode.role()))
          .put(
              "time",
              DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                  episode.time().truncatedTo(ChronoUnit.SECONDS).atZone(episode.zone())));
      episode.speaker().ifPresent(speaker -> node.put("speaker", speaker));
      episode.source().ifPresent(source -> node.put("source", source));
    }
    if (item.scope().ownerKind() == MemoryScope.OwnerKind.SHARED) {
      node.put("shared_space", item.scope().ownerId());
    }
    return node.put("text", Clip.ends(text, TEXT_CHARS));
  }

  private static String name(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
