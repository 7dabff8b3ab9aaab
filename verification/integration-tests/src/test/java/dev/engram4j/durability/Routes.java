package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static java.util.stream.Collectors.joining;

import dev.engram4j.Conversation;
import dev.engram4j.Engram;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.Related;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.chat.MemoryTools;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.spi.tool.ToolCaller;
import dev.engram4j.spi.tool.ToolResult;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.Turns;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads what comes out of a {@link RandomOwner}'s memory, by the name of the route. */
final class Routes {
  private final Map<String, String> texts = new TreeMap<>();

  /** A recall that was counted would keep an episode from retention. */
  private record Caller(Engram memory, MemoryScope scope, String source) implements ToolCaller {
    @Override
    public Query adjust(Query query) {
      return query.uncounted();
    }
  }

  private Routes() {}

  /** Returns all that a model can get by asking for some markers, and for facts that there were. */
  static Map<String, String> toModel(Engram memory, Collection<String> markers, Holdings earlier) {
    Routes routes = new Routes();
    String words = "Tell me about " + String.join(", ", markers);
    List<Holdings.Item> facts = earlier.where(item -> item.kind() == Holdings.Kind.FACT);
    for (MemoryScope reader : RandomOwner.READERS) {
      routes.add("recall", textOf(memory.recall(reader, ample(words))));
      routes.add("overview", textOf(memory.recall(reader, Query.ofOverview().uncounted())));
      routes.add("standing", memory.standing(reader).list().toString());
      routes.add("facts", textOf(memory.facts(reader).history()));
      routes.add(
          "titles",
          memory.conversations(reader).list(100).items().stream()
              .map(Conversation::title)
              .toList()
              .toString());
      for (String marker : markers) {
        Related related = memory.related(reader, marker);
        routes.add("related", textOf(related.facts()) + textOf(related.episodes()));
        routes.add(
            "related",
            related.entities().stream()
                .filter(one -> !one.equalsIgnoreCase(marker))
                .toList()
                .toString());
      }
      routes.tool(memory, reader, MemoryTools.RECALL, "{\"query\":\"" + words + "\",\"limit\":50}");
      routes.tool(memory, reader, MemoryTools.LIST_RECENT, "{\"limit\":50}");
      routes.tool(memory, reader, MemoryTools.GET_FACT, "{}");
      routes.tool(memory, reader, MemoryTools.GET_STANDING, "{}");
      for (Holdings.Item fact : facts) {
        routes.add("lineage", textOf(memory.facts(reader).lineage(fact.id())));
        routes.tool(memory, reader, MemoryTools.LINEAGE, "{\"id\":\"" + fact.id() + "\"}");
        routes.tool(
            memory,
            reader,
            MemoryTools.HISTORY,
            "{\"key\":\"" + fact.key().replaceAll(".* ", "") + "\"}");
      }
    }
    for (MemoryScope chat : RandomOwner.CHATS) {
      ChatTurn turn =
          Turns.open(memory.chat(), chat, "look", ample(words), RandomOwner.WINDOW_SIZE);
      Turns.begin(turn)
          .window()
          .forEach(one -> routes.add("turn", one.text() + " " + one.detail()));
      routes.add("block and digest", turn.block());
    }
    Holdings.of(memory).exchanges().forEach(exchange -> routes.add("windows", exchange));
    return routes.texts;
  }

  /** Returns what the application and the store's operator can see besides. */
  static Map<String, String> toApplication(Engram memory, Store store) {
    Routes routes = new Routes();
    RandomOwner.READERS.forEach(
        reader -> routes.add("listing", textOf(Recorded.episodes(memory, reader))));
    for (MemoryScope chat : RandomOwner.CHATS) {
      routes.add(
          "transcript",
          textOf(memory.conversations(chat).transcript(chat.conversation().orElseThrow())));
    }
    memory
        .forgetRequests(ANN)
        .forEach(
            one ->
                routes.add(
                    "requests", textOf(one.covered().episodes()) + textOf(one.covered().facts())));
    routes.add("export", Fixtures.exported(memory, ANN));
    routes.add("store", Fixtures.stored(store, ANN));
    routes.add("linked store", Fixtures.stored(store, RandomOwner.LINKED.owner()));
    return routes.texts;
  }

  static String recalled(Engram memory, String marker) {
    return textOf(memory.recall(ANN, ample(marker).allAgents()));
  }

  /** Returns a tool's result, or nothing for an error, which may repeat the arguments. */
  static String call(Engram memory, MemoryScope scope, MemoryTool tool, String arguments) {
    ToolResult result = tool.call(new Caller(memory, scope, "test"), arguments);
    return result.isError() ? "" : result.text();
  }

  private void tool(Engram memory, MemoryScope scope, MemoryTool tool, String arguments) {
    add(tool.name(), call(memory, scope, tool, arguments));
  }

  private void add(String route, String text) {
    texts.merge(route, text, (earlier, later) -> earlier + "\n" + later);
  }

  private static Query ample(String words) {
    return Query.of(words).uncounted().limit(100).budget(100_000);
  }

  private static String textOf(Recollection found) {
    return found.asPrompt() + textOf(found.facts()) + textOf(found.episodes());
  }

  private static String textOf(List<? extends MemoryItem> items) {
    return items.stream()
        .map(
            item ->
                item.id()
                    + " "
                    + item.text()
                    + (item instanceof SemanticFact fact ? " " + fact.value() : ""))
        .collect(joining("\n", "\n", "\n"));
  }
}
