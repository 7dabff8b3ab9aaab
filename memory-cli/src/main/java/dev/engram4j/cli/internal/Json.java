package dev.engram4j.cli.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.engram4j.Conversation;
import dev.engram4j.Episodes;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Forgetting;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.SemanticFact;
import dev.engram4j.Slice;
import dev.engram4j.Tally;
import dev.engram4j.admin.OwnerSummary;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Function;

/** Memories as the command and the JSON API show them. Fields may be added, but never changed. */
public final class Json {
  /** The most that a server takes in one request. */
  public static final int MAX_REQUEST_BYTES = 4 << 20;

  public static final String TOO_LARGE = "A request may have up to 4 MiB.";

  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** Returns text in double quotes, escaped so that it cannot forge part of a message. */
  public static String quote(String text) {
    return TextNode.valueOf(text).toString();
  }

  public static byte[] bytes(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ObjectNode of(EpisodicEntry episode) {
    ObjectNode json =
        object()
            .put("id", episode.id())
            .put("time", episode.time().toString())
            .put("text", episode.text())
            .put("role", name(episode.role()))
            .put("kind", episode.kind().name())
            .put("importance", episode.importance());
    episode.speaker().ifPresent(speaker -> json.put("name", speaker));
    episode.scope().conversation().ifPresent(id -> json.put("conversation", id));
    episode.scope().agent().ifPresent(id -> json.put("agent", id));
    episode.scope().topic().ifPresent(topic -> json.put("topic", topic));
    episode.source().ifPresent(source -> json.put("source", source));
    if (!episode.metadata().isEmpty()) {
      new TreeMap<>(episode.metadata()).forEach(json.putObject("metadata")::put);
    }
    return json;
  }

  public static ObjectNode of(SemanticFact fact) {
    ObjectNode json =
        object()
            .put("id", fact.id())
            .put("subject", fact.subject())
            .put("key", fact.key())
            .put("value", fact.value())
            .put("text", fact.text())
            .put("status", name(fact.status()))
            .put("origin", name(fact.origin()))
            .put("confidence", fact.confidence())
            .put("pinned", fact.isPinned())
            .put("validFrom", fact.validFrom().toString());
    fact.validUntil().ifPresent(end -> json.put("validUntil", end.toString()));
    json.put("recordedAt", fact.recordedAt().toString());
    fact.scope().agent().ifPresent(id -> json.put("agent", id));
    fact.source().ifPresent(source -> json.put("source", source));
    fact.episodeIds().forEach(json.putArray("episodeIds")::add);
    return json;
  }

  public static ObjectNode of(Recollection found) {
    ObjectNode json = object();
    ArrayNode facts = json.putArray("facts");
    ArrayNode episodes = json.putArray("episodes");
    for (Hit hit : found.hits()) {
      if (hit.memory() instanceof SemanticFact fact) {
        facts.add(scored(of(fact), hit));
      } else if (hit.memory() instanceof EpisodicEntry episode) {
        ObjectNode shown = of(episode).put("outdated", hit.isOutdated());
        if (!hit.passage().equals(episode.text())) {
          shown.put("passage", hit.passage());
        }
        episodes.add(scored(shown, hit));
      }
    }
    ArrayNode statements = json.putArray("statements");
    for (Hit hit : found.statements()) {
      ObjectNode shown = of((EpisodicEntry) hit.memory()).put("outdated", hit.isOutdated());
      statements.add(scored(shown.put("passage", hit.passage()), hit));
    }
    return json.put("prompt", found.asPrompt()).put("tokens", found.tokens());
  }

  public static ObjectNode of(Tally tally) {
    return object()
        .put("episodes", tally.episodes())
        .put("facts", tally.facts())
        .put("windows", tally.windows());
  }

  public static ObjectNode of(Conversation conversation) {
    ObjectNode json =
        object()
            .put("id", conversation.id())
            .put("title", conversation.title())
            .put("startedAt", conversation.startedAt().toString())
            .put("lastActivity", conversation.lastActivity().toString());
    conversation.scope().agent().ifPresent(id -> json.put("agent", id));
    return json;
  }

  public static ObjectNode of(OwnerSummary summary) {
    MemoryScope owner = summary.owner();
    ObjectNode json = object().put("kind", name(owner.ownerKind())).put("id", owner.ownerId());
    owner.tenant().ifPresent(id -> json.put("tenant", id));
    json.setAll(of(summary.size()));
    summary.lastActivity().ifPresent(time -> json.put("lastActivity", time.toString()));
    return json.put("readable", summary.isReadable());
  }

  public static ObjectNode of(Forgetting preview) {
    ObjectNode json = object();
    json.putArray("facts").addAll(preview.facts().stream().map(Json::of).toList());
    ArrayNode episodes = json.putArray("episodes");
    for (EpisodicEntry episode : preview.episodes()) {
      episodes.add(of(episode).put("remainder", preview.remainderOf(episode)));
    }
    return json;
  }

  /** Returns an object with these episodes, each marked as withheld from recall or not. */
  public static ObjectNode listing(List<EpisodicEntry> episodes, Episodes source) {
    ObjectNode json = object();
    ArrayNode array = json.putArray("episodes");
    for (EpisodicEntry episode : episodes) {
      array.add(of(episode).put("withheld", source.isWithheld(episode.id())));
    }
    return json;
  }

  /** Returns an object with a page's items under a name, and the cursor of the next page if any. */
  public static <T> ObjectNode page(String name, Slice<T> page, Function<T, JsonNode> toJson) {
    ObjectNode json = object();
    json.putArray(name).addAll(page.items().stream().map(toJson).toList());
    page.next().ifPresent(next -> json.put("next", next));
    return json;
  }

  public static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static ObjectNode scored(ObjectNode memory, Hit hit) {
    memory.put("part", name(hit.part())).put("reason", hit.reason());
    memory.put("score", hit.score()).put("relevance", hit.relevance());
    new TreeMap<>(hit.signals()).forEach(memory.putObject("signals")::put);
    new TreeMap<>(hit.boosts()).forEach(memory.putObject("boosts")::put);
    return memory;
  }
}
