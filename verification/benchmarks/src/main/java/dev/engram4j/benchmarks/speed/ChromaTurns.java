package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientCustomizer;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Whole turns through Spring AI, with our starter and with the stock advisor on one server. */
final class ChromaTurns {
  private static final int USERS = 100;
  private static final int MESSAGES_A_COMMIT = 20;

  private ChromaTurns() {}

  static void run(int records, Fixtures fixtures, Report report) throws InterruptedException {
    report.heading("A turn on Chroma, with %,d records of %d users", records, USERS);
    String url =
        fixtures
            .options()
            .chroma()
            .orElseThrow(() -> new IllegalArgumentException("This part needs --chroma URL."));
    String name = "speed-" + records;
    StockChroma stock = new StockChroma(url, name);
    fill(url, name, Math.max(1, records / USERS), stock, fixtures);

    Tallies tallies = new Tallies();
    try (Engram memory = Fixtures.strict("chroma:" + url).listener(tallies).build();
        ConfigurableApplicationContext application = applicationWith(memory)) {
      for (int i = 0; i < USERS; i++) {
        memory.recall(MemoryScope.user(user(name, i)), "Load my vectors.");
      }
      String conversation = UUID.randomUUID().toString();
      Race race = new Race();
      Contender peer = new Contender(race, name, client -> client.defaultAdvisors(stock.advisor()));
      Contender ours = new Contender(race, name, client -> customize(client, application));
      Samples peerBefore = race.enter(exchange -> peer.turn(exchange, user -> user));
      Samples oursBefore =
          race.enter(
              exchange -> {
                long beforeModel = ours.turn(exchange, user -> conversation);
                memory.flush();
                return beforeModel;
              });
      race.run(fixtures.exchanges());

      report.time("before the model: VectorStoreChatMemoryAdvisor", peerBefore);
      report.time("before the model: Engram4j", oursBefore);
      report.time("whole turn: VectorStoreChatMemoryAdvisor", peer.whole);
      report.time("whole turn: Engram4j", ours.whole);
      report.atLeast("times faster before the model", peerBefore.p50() / oursBefore.p50(), 5);
      report.atLeast("times faster in the whole turn", peer.whole.p50() / ours.whole.p50(), 3);
      tallies.addTo(report);
    }
  }

  /** The stock side comes last for each user, so its count tells whether both are complete. */
  private static void fill(
      String url, String name, int perUser, StockChroma stock, Fixtures fixtures) {
    if (stock.count() >= (long) perUser * USERS) {
      return;
    }
    try (Engram memory =
        Fixtures.strict("chroma:" + url).embedder(fixtures.cachedEmbedder()).build()) {
      for (int i = 0; i < USERS; i++) {
        if (i % 10 == 0) {
          System.err.println("Filling Chroma: user " + i + " of " + USERS);
        }
        List<Message> messages = fixtures.text().messages(i * perUser, perUser);
        Fixtures.fill(memory, MemoryScope.user(user(name, i)), messages, MESSAGES_A_COMMIT);
        memory.flush();
        stock.fill(user(name, i), messages, fixtures);
      }
    }
  }

  private static String user(String name, int index) {
    return name + "-user-" + index;
  }

  private static ConfigurableApplicationContext applicationWith(Engram memory) {
    return new SpringApplicationBuilder(Application.class)
        .web(WebApplicationType.NONE)
        .bannerMode(Banner.Mode.OFF)
        .initializers(context -> context.getBeanFactory().registerSingleton("memory", memory))
        .run();
  }

  /** Does to a builder what Spring AI does to each one that it injects. */
  private static ChatClient.Builder customize(
      ChatClient.Builder client, ConfigurableApplicationContext application) {
    application
        .getBeanProvider(ChatClientCustomizer.class)
        .orderedStream()
        .forEach(customizer -> customizer.customize(client));
    return client;
  }

  @EnableAutoConfiguration
  static class Application {}

  /** A real chat client, and its model, which answers at once. */
  private static final class Contender implements ChatModel {
    final Samples whole = new Samples();

    private final Random users = new Random(1);
    private final Race race;
    private final String name;
    private final ChatClient client;
    private String answer = "";
    private long modelReached;

    Contender(Race race, String name, UnaryOperator<ChatClient.Builder> wiring) {
      this.race = race;
      this.name = name;
      this.client = wiring.apply(ChatClient.builder(this)).build();
    }

    /** Returns the nanoseconds before the model was called. */
    long turn(Exchange exchange, UnaryOperator<String> conversationOfUser) {
      String user = user(name, users.nextInt(USERS));
      answer = exchange.answer();
      long start = System.nanoTime();
      client
          .prompt()
          .user(exchange.question())
          .advisors(
              advisors ->
                  advisors
                      .param(ChatMemory.CONVERSATION_ID, conversationOfUser.apply(user))
                      .param("engram4j_user_id", user))
          .call()
          .content();
      if (race.isWarm()) {
        whole.add(System.nanoTime() - start);
      }
      return modelReached - start;
    }

    @Override
    public ChatResponse call(Prompt prompt) {
      modelReached = System.nanoTime();
      return new ChatResponse(List.of(new Generation(new AssistantMessage(answer))));
    }
  }
}
