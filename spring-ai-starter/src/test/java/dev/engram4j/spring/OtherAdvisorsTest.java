package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spring.Provider.Reply;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisor;
import org.springframework.ai.chat.client.advisor.api.BaseChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.document.Document;
import org.springframework.ai.rag.advisor.RetrievalAugmentationAdvisor;

/** What an application's advisors mask, reject, cache or add. */
class OtherAdvisorsTest extends AppTestBase {
  private static final String NUMBER = "756-92-1743";
  private static final String TOLD = "My id number is " + NUMBER + ", and I live in Ghent.";
  private static final String MASKED = "My id number is [ID], and I live in Ghent.";
  private static final String PHONE = "What is my phone number?";

  private record Editor(int getOrder, UnaryOperator<String> question, UnaryOperator<String> answer)
      implements BaseAdvisor {
    @Override
    public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
      Prompt prompt =
          request
              .prompt()
              .augmentUserMessage(
                  user -> user.mutate().text(question.apply(user.getText())).build());
      return request.mutate().prompt(prompt).build();
    }

    @Override
    public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
      String text = response.chatResponse().getResult().getOutput().getText();
      Generation edited =
          new Generation(new AssistantMessage(answer.apply(Objects.toString(text, ""))));
      return new ChatClientResponse(new ChatResponse(List.of(edited)), response.context());
    }
  }

  /** Works as Spring AI's cache of this name does, which needs Redis Stack. */
  private static final class SemanticCacheAdvisor implements BaseChatMemoryAdvisor {
    private final Map<String, ChatResponse> answers = new HashMap<>();
    private final int order;

    SemanticCacheAdvisor(int order) {
      this.order = order;
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
      String key = request.prompt().getUserMessage().getText();
      return new ChatClientResponse(
          answers.computeIfAbsent(key, miss -> chain.nextCall(request).chatResponse()),
          request.context());
    }

    @Override
    public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
      return request;
    }

    @Override
    public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
      return response;
    }

    @Override
    public int getOrder() {
      return order;
    }
  }

  private static Editor mask(int order) {
    return new Editor(order, text -> text.replace(NUMBER, "[ID]"), text -> text);
  }

  private static Advisor rag(String... documents) {
    return RetrievalAugmentationAdvisor.builder()
        .taskExecutor(Runnable::run)
        .documentRetriever(query -> Stream.of(documents).map(Document::new).toList())
        .build();
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, Integer.MIN_VALUE + 200})
  void aCacheServesNoAnswerThatDrewOnMemory(int order) {
    App app = start();
    ChatClient client = app.builder().defaultAdvisors(new SemanticCacheAdvisor(order)).build();
    provider.will(Reply.says("Noted."), Reply.says("It is 555-0142."), Reply.says("I don't know."));
    App.withIds(client, "ann", "a").user("My phone number is 555-0142.").call().content();
    App.withIds(client, "ann", "a").user(PHONE).call().content();
    assertThat(provider.last().texts()).hasSize(3);

    assertThat(App.withIds(client, "bob", "b").user(PHONE).call().content())
        .isEqualTo("I don't know.");
    assertThat(textsOf(app.window(MemoryScope.user("bob").conversation("b"))))
        .containsExactly(PHONE, "I don't know.");

    provider.reset();
    assertThat(client.prompt(PHONE).call().content()).isEqualTo("Noted.");
    client.prompt(PHONE).call().content();
    assertThat(provider.requests()).as("calls without memory are still cached").hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "PLAIN, -2147483648",
    "PLAIN, -5",
    "STREAMED, -5",
    "PLAIN, 5",
    "STREAMED, 5",
    "PLAIN, 2147483646",
    "STREAMED, 2147483646"
  })
  void whatIsMaskedBeforeOrAfterRagIsInNoLaterPrompt(Mode mode, int order) throws IOException {
    App app = start();
    mode.send(
        app.as("ann", "monday")
            .advisors(mask(order), rag("An id number has nine digits.", "I live to serve."))
            .user(TOLD));

    assertThat(app.texts(ANN)).containsExactly(MASKED, "Noted.");
    assertThat(app.say("ann", "monday", "What is my id number?").texts()).startsWith(MASKED);
    assertThat(app.say("ann", "friday", "What is my id number?").lastText()).contains("[ID]");
    ByteArrayOutputStream export = new ByteArrayOutputStream();
    app.memory().exportTo(ANN, export);
    assertThat(export.toString(StandardCharsets.UTF_8) + provider.requests())
        .doesNotContain(NUMBER);
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, 0})
  void aMaskLeavesATemplatesFixedTextOutOfTheUsersWords(int order) {
    App app = start();

    app.as("ann", "monday")
        .advisors(mask(order))
        .user(
            user ->
                user.text("Customer says: {question}. Be brief.")
                    .param("question", NUMBER + " is my id in Cork"))
        .call()
        .content();

    assertThat(app.texts(ANN)).containsExactly("[ID] is my id in Cork", "Noted.");
  }

  @Test
  void aMaskedAndEditedTurnDoesNotBreakOffAConversationWithoutAUser() {
    ChatMemory own =
        org.springframework.ai.chat.memory.MessageWindowChatMemory.builder().maxMessages(4).build();
    Editor footer =
        new Editor(Integer.MIN_VALUE, text -> text, text -> text + " Sent by Acme's assistant.");
    ChatClient client =
        start()
            .builder()
            .defaultAdvisors(MessageChatMemoryAdvisor.builder(own).build(), mask(0), footer)
            .build();
    provider.will(
        Reply.says("Noted."),
        Reply.says("Noted."),
        Reply.says("Noted."),
        Reply.says("Refunded to 4111 1111 1111 1111."));

    for (String text :
        List.of(ALLERGY, TOLD, NUMBER, "Refund my card 4111 1111 1111 1111.", "yes", "ok", DIET)) {
      App.withIds(client, null, "chat").user(text).call().content();
    }

    assertThat(provider.last().lastText()).contains("peanuts");
  }

  @Test
  void aHostedEmbedderIsNotSentWhatIsMasked() {
    List<String> embedded = new CopyOnWriteArrayList<>();
    Embedder spy =
        (Embedder)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Embedder.class},
                (proxy, method, arguments) -> {
                  embedded.add(Arrays.toString(arguments));
                  return method.getName().equals("close")
                      ? null
                      : method.invoke(App.EMBEDDER, arguments);
                });
    try (Engram memory =
        Engram.builder().inMemory().embedder(spy).turnDeadline(Duration.ofMinutes(1)).build()) {
      ChatClient client =
          EngramAdvisor.builder(memory)
              .build()
              .attach(ChatClient.builder(provider.chatModel()))
              .build();

      App.withIds(client, "ann", "monday").advisors(mask(0)).user(TOLD).call().content();
      memory.flush();

      assertThat(embedded.toString()).contains(MASKED).doesNotContain(NUMBER);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, 0})
  void whatAnAdvisorPutsBackIntoTheAnswerStaysMasked(int order) {
    App app = start();
    provider.will(Reply.says("I have noted [ID]."));
    Editor pseudonyms =
        new Editor(
            order, text -> text.replace(NUMBER, "[ID]"), text -> text.replace("[ID]", NUMBER));

    assertThat(app.as("ann", "monday").advisors(pseudonyms).user(TOLD).call().content())
        .contains(NUMBER);

    assertThat(app.texts(ANN)).containsExactly(MASKED, "I have noted [masked].");
    assertThat(app.say("ann", "monday", "Thanks.").allText()).doesNotContain(NUMBER);
  }

  @Test
  void anAdvisorOutsideOursHasTheLastWordOnTheAnswer() {
    App app = start();
    provider.will(Reply.says("The code is swordfish."), Reply.says("Something rude."));
    Editor censor =
        new Editor(Integer.MIN_VALUE, text -> text, text -> text.replace("swordfish", "***"));
    Editor guard =
        new Editor(
            Integer.MIN_VALUE,
            text -> text,
            text -> {
              throw new IllegalStateException("rejected");
            });

    app.as("ann", "chat").advisors(censor).user("One").call().content();
    assertThatThrownBy(() -> app.as("ann", "chat").advisors(guard).user("Two").call().content())
        .hasMessage("rejected");

    assertThat(app.texts(ANN)).containsExactly("One", "The code is ***.");
  }

  @ParameterizedTest
  @EnumSource
  void theBlockIsPartOfTheContextToWhichRagConfinesTheModel(Mode mode) {
    App app = start();
    app.say("ann", "monday", ALLERGY);

    mode.send(app.as("ann", "friday").advisors(rag("The canteen serves satay.")).user(DIET));

    String rule = "-".repeat(21);
    assertThat(provider.last().lastText())
        .containsOnlyOnce("<memory>")
        .containsSubsequence(rule, "peanuts", "satay", rule, "no prior knowledge", DIET);
  }

  @Test
  void aQuestionThatRagTurnsAwayGetsNoMemoryAndLeavesNone() {
    App app = start();
    app.say("ann", "monday", ALLERGY);

    app.as("ann", "friday").advisors(rag()).user("Can you answer the query?").call().content();

    assertThat(provider.last().lastText())
        .contains("outside your knowledge base")
        .doesNotContain("peanuts");
    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
  }
}
