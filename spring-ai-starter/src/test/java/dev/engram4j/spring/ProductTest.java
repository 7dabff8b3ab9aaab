package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.spring.Provider.Call;
import dev.engram4j.spring.Provider.Reply;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** What a product sets up around memory: its own keys, callers, deadlines and temporary chats. */
class ProductTest extends AppTestBase {
  private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");

  private static ChatClient.ChatClientRequestSpec temporary(App app, String user, String text) {
    return app.as(user, "private").advisors(param(EngramParams.TEMPORARY, true)).user(text);
  }

  @ParameterizedTest
  @EnumSource
  void aTemporaryChatHasItsOwnWindowAndNeitherRecallsNorLeavesAnything(Mode mode) {
    App app = start("engram4j.tools=write");
    app.say("ann", "private", ALLERGY);

    mode.send(temporary(app, "ann", "I live in Porto."));
    mode.send(temporary(app, "ann", DIET));
    assertThat(provider.last().texts()).containsExactly("I live in Porto.", "Noted.", DIET);
    mode.send(temporary(app, "bob", DIET));
    assertThat(provider.last().texts()).containsExactly(DIET);

    provider.will(
        Reply.calls(
            null,
            new Call("a", "memory_set_fact", "{\"key\":\"desk\",\"value\":\"9\"}"),
            new Call("b", "memory_forget", "{\"key\":\"allergy\"}"),
            new Call("c", "memory_get_fact", "{}")));
    mode.send(temporary(app, "ann", "Go").advisors(param(EngramParams.PROFILE, "agent")));
    assertThat(provider.last().allText()).contains("temporary chat").doesNotContain("peanuts");

    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
    assertThat(app.memory().facts(ANN).history())
        .extracting(SemanticFact::value)
        .containsExactly("peanuts");
    assertThat(textsOf(app.window(ANN.conversation("private")))).containsExactly(ALLERGY, "Noted.");
    assertThat(app.texts(MemoryScope.user("bob"))).isEmpty();
  }

  @Test
  void aTemporaryChatIsRefusedWhereAnotherAdvisorWouldKeepIt() {
    App app = start();
    var stock = MessageChatMemoryAdvisor.builder(app.bean(ChatMemory.class)).build();

    assertThatThrownBy(() -> temporary(app, "ann", ALLERGY).advisors(stock).call().content())
        .hasMessageContaining("would keep its messages");
    assertThat(app.bean(ChatMemory.class).get("private")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aResolverSuppliesWhatACallLeavesOut(Mode mode) {
    App app = start();
    CallerResolver callers = request -> CallerDetails.none().user("ann").tenant("acme").zone(TOKYO);
    ChatClient client = client(app, EngramAdvisor.builder(app.memory()).callerResolver(callers));

    mode.send(App.withIds(client, null, "chat").user("One"));
    mode.send(App.withIds(client, "bob", "chat").user("Two"));
    mode.send(
        App.withIds(client, null, "chat")
            .advisors(param(EngramParams.TENANT_ID, "globex"))
            .advisors(param(EngramParams.ZONE, "Europe/Paris"))
            .user("Three"));
    mode.send(App.withIds(client, null, null).user("Nobody's"));

    assertThat(app.texts(ANN.tenant("acme"))).containsExactly("One", "Noted.");
    assertThat(app.episodes(ANN.tenant("acme")))
        .extracting(EpisodicEntry::zone)
        .containsOnly(TOKYO);
    assertThat(app.texts(MemoryScope.user("bob").tenant("acme"))).startsWith("Two");
    assertThat(app.episodes(ANN.tenant("globex")))
        .extracting(EpisodicEntry::zone)
        .containsOnly(ZoneId.of("Europe/Paris"));
    assertThat(app.texts(ANN)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aResolverBeanThatGivesOnlyTheTenantLeavesTheUserToTheUserResolver(Mode mode) {
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(EngramAutoConfiguration.class))
        .withPropertyValues(
            "engram4j.in-memory=true", "engram4j.embedder=none", "engram4j.turn-deadline=60s")
        .withBean(UserResolver.class, () -> request -> Optional.of("ann"))
        .withBean(CallerResolver.class, () -> request -> CallerDetails.none().tenant("acme"))
        .run(
            context -> {
              EngramAdvisor advisor = context.getBean(EngramAdvisor.class);
              ChatClient client = advisor.attach(ChatClient.builder(provider.chatModel())).build();

              assertThat(mode.contextOf(App.withIds(client, null, "chat").user("Hello")))
                  .containsEntry(EngramParams.SCOPE, ANN.tenant("acme").conversation("chat"));
            });
  }

  @Test
  void propertiesDeclareKeys() {
    App app =
        start(
            "engram4j.tools=write",
            "engram4j.fact-keys[0].name=plan_tier",
            "engram4j.fact-keys[0].description=The plan that the customer pays for",
            "engram4j.fact-keys[0].pinned=true",
            "engram4j.fact-keys[0].locked=true",
            "engram4j.fact-keys[1].name=product",
            "engram4j.fact-keys[1].many-values=true");
    app.memory().facts(ANN).put("plan_tier", "Free");
    app.memory().facts(ANN).put("product", "Modem");
    provider.will(
        Reply.calls(
            null,
            new Call("a", "memory_set_fact", "{\"key\":\"product\",\"value\":\"Hub\"}"),
            new Call("b", "memory_set_fact", "{\"key\":\"plan_tier\",\"value\":\"Max\"}")));

    app.say("ann", "monday", "My plan_tier is Enterprise now.");
    assertThat(provider.last().lastText()).contains("is locked");
    app.memory().flush();

    assertThat(app.say("ann", "friday", "Which plan am I on?").lastText())
        .contains("Always true:\n- The user's plan tier: Free", "holds whatever the user says")
        .doesNotContainIgnoringCase("outdated");
    assertThat(app.memory().facts(ANN).getAll("product")).hasSize(2);
  }

  @Test
  void aClaimThatQuestionsAnOrdinaryFactDoesNotQuestionALockedOne() {
    App app = start();
    app.memory().facts(ANN).put("plan_tier", "Free");
    app.say("ann", "monday", "My plan_tier is Enterprise now.");
    app.memory().flush();
    String question = "What is my plan tier?";
    String aboutTheFact = "Did I say Free?";
    assertThat(app.memory().recall(ANN, aboutTheFact).statements())
        .anyMatch(hit -> hit.signals().containsKey("later word"));

    app = restart(app, "engram4j.fact-keys[0].name=plan_tier", "engram4j.fact-keys[0].locked=true");

    assertThat(app.say("ann", "friday", question).lastText())
        .contains("- The user's plan tier: Free", "holds whatever the user says", "Enterprise");
    assertThat(app.memory().recall(ANN, aboutTheFact).statements())
        .noneMatch(hit -> hit.signals().containsKey("later word"));
  }

  @Test
  void propertiesSetADeadlineAndErasureOnRequest() {
    App app = start("engram4j.erase-after=90d", "engram4j.erase-on-request=true");
    Instant longAgo = Instant.now().minus(Duration.ofDays(91));
    app.memory().record(ANN, EpisodeDraft.user("An old message.").time(longAgo));

    app.say("ann", "chat", "My email is ann@example.org. I keep bees.");
    app.say("ann", "chat", "Please forget my email.");
    app.memory().flush();

    assertThat(String.join(" ", app.texts(ANN)))
        .contains("bees")
        .doesNotContain("old message", "ann@example.org");
  }

  private static ChatClient client(App app, EngramAdvisor.Builder advisor) {
    return advisor.build().attach(ChatClient.builder(app.bean(ChatModel.class))).build();
  }
}
