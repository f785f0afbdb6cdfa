from adhoc.search.replies import Reply


def test_a_message_beside_results_is_no_failure():
    assert not Reply(200, '{"results": [], "message": "This version ends in May."}').is_complaint
    assert Reply(200, '{"results": [], "error": "The index is closed."}').is_complaint
