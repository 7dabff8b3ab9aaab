package dev.engram4j.spring;

import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;

/**
 * Adds the recalled block just before the model is called. RAG advisors search with the user's
 * message, so they must have run by then. Inside a tool loop it runs on every round, each of which
 * starts from a prompt without the block.
 */
final class BlockAdvisor implements CallAdvisor, StreamAdvisor {
  private static final BlockAdvisor LAST = new BlockAdvisor(Ordered.LOWEST_PRECEDENCE);

  private final int order;

  BlockAdvisor() {
    this(Ordered.LOWEST_PRECEDENCE - 1);
  }

  private BlockAdvisor(int order) {
    this.order = order;
  }

  @Override
  public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
    AdvisedCall call = AdvisedCall.of(request).orElse(null);
    if (call == null) {
      return chain.nextCall(request);
    }
    var later = Chains.endingIn(LAST, this, chain.getCallAdvisors(), chain);
    if (later.isPresent()) {
      return later.get().nextCall(request);
    }
    ChatClientRequest sent = call.toModel(request);
    ChatClientResponse response = chain.nextCall(sent);
    PromptSeal.put(response, sent);
    call.modelReplied(true);
    return response;
  }

  @Override
  public Flux<ChatClientResponse> adviseStream(
      ChatClientRequest request, StreamAdvisorChain chain) {
    AdvisedCall call = AdvisedCall.of(request).orElse(null);
    if (call == null) {
      return chain.nextStream(request);
    }
    var later = Chains.endingIn(LAST, this, chain.getStreamAdvisors(), chain);
    if (later.isPresent()) {
      return later.get().nextStream(request);
    }
    return Blocking.get(() -> call.toModel(request))
        .flatMapMany(sent -> sealedStream(sent, chain))
        .doOnNext(chunk -> call.modelReplied(true))
        .doOnError(error -> call.modelReplied(false));
  }

  private Flux<ChatClientResponse> sealedStream(ChatClientRequest sent, StreamAdvisorChain chain) {
    return chain.nextStream(sent).doOnNext(chunk -> PromptSeal.put(chunk, sent));
  }

  @Override
  public String getName() {
    return "engram4j-block";
  }

  @Override
  public int getOrder() {
    return order;
  }
}
