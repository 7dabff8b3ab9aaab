package dev.engram4j.langchain4j;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.langchain4j.model.chat.response.PartialResponseContext;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.chat.response.StreamingHandle;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Learns what a {@code TokenStream} had said when it was cancelled. No listener is told that, so
 * the service's streaming model is wrapped. The wrappers are dynamic proxies, because the model's
 * and the handler's interfaces gain default methods from version to version.
 */
final class StoppedStreams {
  private static final Cache<ChatRequest, Invocation> CALLS =
      Caffeine.newBuilder().weakKeys().weakValues().build();

  private StoppedStreams() {}

  /** Notes the call whose request is about to reach the model. */
  static void expect(ChatRequest request, Invocation call) {
    CALLS.put(request, call);
  }

  /** Returns a model that tells the call of an expected request when its stream is cancelled. */
  static StreamingChatModel watch(StreamingChatModel model) {
    return Proxy.isProxyClass(model.getClass())
            && Proxy.getInvocationHandler(model) instanceof WatchedModel
        ? model
        : proxy(StreamingChatModel.class, new WatchedModel(model));
  }

  private record WatchedModel(StreamingChatModel model) implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
        throws Throwable {
      if (arguments != null
          && arguments[0] instanceof ChatRequest request
          && arguments[arguments.length - 1] instanceof StreamingChatResponseHandler handler) {
        Invocation call = CALLS.getIfPresent(request);
        if (call != null) {
          arguments[arguments.length - 1] =
              proxy(StreamingChatResponseHandler.class, new WatchedHandler(handler, call));
        }
      }
      return forward(model, method, arguments);
    }
  }

  private record WatchedHandler(StreamingChatResponseHandler handler, Invocation call)
      implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
        throws Throwable {
      if (arguments != null
          && arguments[0] instanceof PartialResponse partial
          && arguments[arguments.length - 1] instanceof PartialResponseContext context) {
        call.streamed(partial.text());
        arguments[arguments.length - 1] =
            new PartialResponseContext(watch(context.streamingHandle()));
      }
      return forward(handler, method, arguments);
    }

    private StreamingHandle watch(StreamingHandle handle) {
      return new StreamingHandle() {
        @Override
        public void cancel() {
          handle.cancel();
          call.stopped();
        }

        @Override
        public boolean isCancelled() {
          return handle.isCancelled();
        }
      };
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static @Nullable Object forward(
      Object target, Method method, Object @Nullable [] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
