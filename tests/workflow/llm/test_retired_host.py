from support.chats import case, suite, verdicts
from support.servers import refusing_address


def test_the_huggingface_backend_is_named_as_retired_before_any_call(project):
    project.write(suite({"chat": {"model": "small", "prompt": "Hello"}}, [case("asks")]))
    # Were the call made, the proxy would keep it on this machine.
    with refusing_address() as proxy:
        _, report = project.run(KDEPS_DEFAULT_BACKEND="huggingface", HTTPS_PROXY=proxy, https_proxy=proxy)
    status, message = verdicts(report)["asks"]
    assert status == "error"
    assert message.endswith("https://api-inference.huggingface.co, which Hugging Face has retired")
