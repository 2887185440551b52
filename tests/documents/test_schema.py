from kdeps_test.documents.reader import POLICY, parse
from kdeps_test.documents.schema import MAX_FAULTS, faults

HEAD = "apiVersion: cyberboar.dev/v1\nkind: Policy\nmetadata: {name: a}\nspec:\n"


def faults_in(spec):
    return faults("policy", parse(HEAD + spec, "p.yaml", POLICY).root)


def test_a_flood_of_faults_is_bounded_and_hides_neither_the_first_by_place_nor_by_path():
    unknown = "".join(f"  k{number}: 1\n" for number in range(2000, 999, -1))
    found = faults_in(f"  mcp: {{deny: {[1] * 1000}}}\n{unknown}  files: {{deny: 3}}\n")
    paths = [fault.path for fault in found]
    assert len(paths) == 2 * MAX_FAULTS + 2
    assert (paths[0], *sorted(paths)[:2]) == (("spec", "mcp", "deny", 0), ("spec", "files", "deny"), ("spec", "k1000"))


def test_a_repeated_item_is_a_fault_of_its_list():
    assert faults_in("  secrets: {ignore: [a, b]}") == []
    assert [fault.message for fault in faults_in("  secrets: {ignore: [a, b, a]}")] == [
        "spec.secrets.ignore is a list, but must hold no item twice"
    ]
