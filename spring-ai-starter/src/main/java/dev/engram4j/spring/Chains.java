package dev.engram4j.spring;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.ai.chat.client.advisor.ChatModelCallAdvisor;
import org.springframework.ai.chat.client.advisor.ChatModelStreamAdvisor;
import org.springframework.ai.chat.client.advisor.DefaultAroundAdvisorChain;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;

/** What the other advisors of a call mean for memory. */
final class Chains {
  /** Spring AI's own cache poses as a memory advisor, so only its name tells it. */
  private static final Pattern CACHE =
      Pattern.compile("(?i)(?!.*prompt).*cach(e|ing)[-_ ]?(advisor)?");

  private static final Set<String> KEEPING_WORDS =
      Set.of(
          "ChatModelCallAdvisor",
          "ChatModelStreamAdvisor",
          "ToolCallAdvisor",
          "ToolCallingAdvisor",
          "SimpleLoggerAdvisor");

  private Chains() {}

  /**
   * Returns the rest of a chain without its caches of answers. They key on the question, and an
   * answer that draws on one owner's memory would be served to the next who asks the same.
   */
  static CallAdvisorChain withoutCaches(CallAdvisorChain chain, Advisor current) {
    List<? extends Advisor> rest = after(current, chain.getCallAdvisors());
    return rest.stream().anyMatch(Chains::isCache)
        ? of(rest.stream().filter(one -> !isCache(one)), chain)
        : chain;
  }

  static StreamAdvisorChain withoutCaches(StreamAdvisorChain chain, Advisor current) {
    List<? extends Advisor> rest = after(current, chain.getStreamAdvisors());
    return rest.stream().anyMatch(Chains::isCache)
        ? of(rest.stream().filter(one -> !isCache(one)), chain)
        : chain;
  }

  /**
   * Returns the rest of a chain with another advisor just before the model, unless the current one
   * is there already. No order can ensure that, since the application's may be the lowest too.
   */
  static Optional<DefaultAroundAdvisorChain> endingIn(
      Advisor last, Advisor current, List<? extends Advisor> advisors, AdvisorChain chain) {
    List<? extends Advisor> rest = after(current, advisors);
    List<? extends Advisor> late =
        rest.stream()
            .takeWhile(
                one ->
                    !(one instanceof ChatModelCallAdvisor || one instanceof ChatModelStreamAdvisor))
            .toList();
    return late.stream().allMatch(BlockAdvisor.class::isInstance)
        ? Optional.empty()
        : Optional.of(
            of(
                Stream.of(late, List.of(last), rest.subList(late.size(), rest.size()))
                    .flatMap(List::stream),
                chain));
  }

  private static DefaultAroundAdvisorChain of(
      Stream<? extends Advisor> advisors, AdvisorChain like) {
    List<Advisor> pushed = new ArrayList<>(advisors.toList());
    Collections.reverse(pushed); // Of two with one order, the one that is pushed later runs first.
    return DefaultAroundAdvisorChain.builder(like.getObservationRegistry()).pushAll(pushed).build();
  }

  /** Returns whether an advisor supplies a history of its own. */
  static boolean hasMemoryAdvisor(List<? extends Advisor> chain) {
    return chain.stream().anyMatch(one -> SpringAiCompat.isMemoryAdvisor(one) && !isCache(one));
  }

  /** Returns whether an advisor supplies one as messages, so that an empty one shows. */
  static boolean showsHistory(List<? extends Advisor> chain) {
    return chain.stream().anyMatch(MessageChatMemoryAdvisor.class::isInstance);
  }

  /** Returns whether an advisor may change the user's words on their way to the model. */
  static boolean mayReword(List<? extends Advisor> chain) {
    return chain.stream()
        .dropWhile(one -> !(one instanceof EngramAdvisor))
        .anyMatch(
            one ->
                !(one instanceof EngramAdvisor || one instanceof BlockAdvisor)
                    && !KEEPING_WORDS.contains(one.getClass().getSimpleName()));
  }

  private static List<? extends Advisor> after(Advisor current, List<? extends Advisor> chain) {
    return chain.subList(chain.indexOf(current) + 1, chain.size());
  }

  private static boolean isCache(Advisor advisor) {
    return CACHE.matcher(advisor.getName()).matches()
        || Stream.<Class<?>>iterate(advisor.getClass(), Objects::nonNull, Class::getSuperclass)
            .anyMatch(type -> CACHE.matcher(type.getSimpleName()).matches());
  }
}
