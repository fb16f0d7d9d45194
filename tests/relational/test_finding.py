import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from leadline.project.presets.params_file import compose_params
from leadline.project.survey.survey import survey

random = np.random.default_rng(0)
USERS = 300


def days(numbers):
    return pd.Timestamp("2024-01-01") + pd.to_timedelta(numbers, "D")


def some(high, rows):
    return random.integers(high, size=rows)


@pytest.fixture
def relate(tmp_path):
    """The steps that init finds for a main table, whose last third is test, and other tables."""
    random.bit_generator.state = np.random.default_rng(0).bit_generator.state

    def relate(main, **others):
        download, cut = tmp_path / "download", len(main) * 2 // 3
        download.mkdir()
        main = main.assign(y=some(2, len(main)))
        files = {"train": main[:cut], "test": main[cut:].drop(columns="y")} | others
        for name, table in files.items():
            table.to_csv(download / f"{name}.csv", index=False)
        found = survey(
            download, tmp_path / "w", "auc", target=["y"], train="train.csv", test="test.csv"
        )
        relate.survey, relate.found = found, found.side_tables
        return [each for step, _ in relate.found.steps for each in step.values()]

    return relate


def users(**columns):
    return pd.DataFrame({"user_id": random.permutation(USERS), "age": some(60, USERS)} | columns)


def keys_of(steps):
    return {str(step["path"]).removeprefix("data/raw/"): step["by"] for step in steps}


def test_twins_are_stacked_and_cut_at_the_rows_date(relate):
    main = users(applied=days(100 + some(50, USERS)))
    loans = pd.DataFrame({"UserID": some(USERS, 1500), "lent": days(some(150, 1500))})
    loans["due"] = loans.lent + pd.Timedelta(days=30)
    is_train = loans.UserID.isin(main.user_id[:200])

    [step] = relate(main, trainloans=loans[is_train], testloans=loans[~is_train])

    assert step["path"] == ["data/raw/trainloans.csv", "data/raw/testloans.csv"]
    assert (step["by"], step["time"], step["before"]) == ({"user_id": "UserID"}, "lent", "applied")


def test_keys_are_found_by_value_but_row_numbers_are_no_keys(relate):
    main = users(home=[f"team {n}" for n in some(25, USERS)], shop_id=some(40, USERS))
    main["away"] = random.permutation(main.home.tolist())

    steps = relate(
        main,
        calls=pd.DataFrame({"id": range(310), "client_id": some(USERS, 310), "x": some(9, 310)}),
        clubs=pd.DataFrame({"name": [f"team {n}" for n in range(25)], "rating": some(99, 25)}),
        shops=pd.DataFrame({"id": range(40), "size": some(99, 40)}),
        planets=pd.DataFrame({"id": range(90), "mass": random.random(90)}),
    )

    assert sorted(str(step["by"]) for step in steps) == [
        "{'away': 'name'}",
        "{'home': 'name'}",
        "{'shop_id': 'id'}",
        "{'user_id': 'client_id'}",
    ]
    assert relate.found.unused == ["planets.csv"]


def test_second_hops(relate):
    steps = relate(
        users(shop_id=some(30, USERS), applied=days(100 + some(50, USERS))),
        shops=pd.DataFrame({"shop_id": range(30), "city_id": some(8, 30)}),
        cities=pd.DataFrame({"city_id": range(8), "people": some(9999, 8)}),
        orders=pd.DataFrame(
            {"order_id": range(900), "user_id": some(USERS, 900), "date": days(some(150, 900))}
        ),
        lines=pd.DataFrame({"order_id": some(900, 3000), "product_id": some(50, 3000)}),
        products=pd.DataFrame({"product_id": range(50), "price": random.random(50)}),
    )

    assert keys_of(steps) == {
        "shops.csv": "shop_id",
        "cities.csv": "city_id",
        "orders.csv": "user_id",
        "lines.csv": {"user_id": "orders_user_id"},
    }
    assert keys_of(steps[-1]["lookups"]) == {"orders.csv": "order_id", "products.csv": "product_id"}
    assert (steps[-1]["time"], steps[-1]["bags"]) == ("orders_date", ["product_id"])


def test_a_table_is_looked_up_by_date_only_if_it_covers_test(relate):
    main = pd.DataFrame({"date": days(np.repeat(range(90), 5)), "store": np.tile(range(5), 90)})
    feasts = pd.DataFrame({"day": days([*range(0, 90, 9), 9]), "kind": [*"ababababab", "c"]})

    steps = relate(
        main,
        prices=main.assign(price=random.random(450)),
        visits=main[:300].assign(visitors=some(99, 300)),
        feasts=feasts,
    )

    by_file = {step["path"].removeprefix("data/raw/"): step for step in steps}
    assert set(by_file["prices.csv"]["by"]) == {"date", "store"}
    assert (by_file["visits.csv"]["by"], by_file["visits.csv"]["before"]) == ("store", "date")
    assert (by_file["feasts.csv"]["by"], by_file["feasts.csv"]["keep"]) == ({"date": "day"}, "last")


def test_items_become_a_bag_and_links_neighbours(relate):
    bag, links = relate(
        users(),
        likes=pd.DataFrame({"user_id": some(USERS, 2000), "page": some(80, 2000)}),
        friends=pd.DataFrame({"source": some(USERS, 900), "target": some(USERS, 900)}),
    )

    assert (bag["bags"], links["ends"]) == (["page"], ["source", "target"])
    assert relate.found.bags == ["likes_page_bag", "friends_likes_page_bag_neighbours"]


def test_numbered_words_beside_their_counts_become_a_bag(relate):
    words = pd.DataFrame({"user_id": some(USERS, 3000), "word": some(80, 3000)}).drop_duplicates()

    [step] = relate(users(), content=words.assign(times=some(40, len(words))))

    assert step["bags"] == ["word"]


def test_tables_that_would_leak_or_miss_test_are_left_out(relate):
    main = users(applied=days(some(50, USERS)))

    [step] = relate(
        main,
        profiles=main[["user_id"]].assign(height=some(50, USERS), y=some(2, USERS)),
        notes_on_staff=main[["user_id"]][:200].assign(grade=some(5, 200)),
        refunds=pd.DataFrame({"user_id": some(USERS, 900), "date": days(60 + some(9, 900))}),
        original=users(applied=days(some(50, USERS)), y=some(2, USERS)),
    )

    assert (step["path"], step["columns"]) == ("data/raw/profiles.csv", ["height"])
    assert any("refunds.csv is all dated after" in line for line in relate.found.decisions)


def test_a_table_as_long_as_the_users_is_not_taken_for_them(relate):
    steps = relate(
        users(),
        users=pd.DataFrame({"Id": range(USERS), "height": some(50, USERS)}),
        tags=pd.DataFrame({"Id": range(USERS + 5), "uses": some(50, USERS + 5)}),
    )

    assert keys_of(steps) == {"users.csv": {"user_id": "Id"}}


def test_repeated_keys_are_looked_up_and_versions_are_history(relate):
    main = users(applied=days(some(50, USERS)))
    ids = np.append(np.arange(USERS), np.arange(60))

    lookup, summed_up, history = relate(
        main,
        homes=pd.DataFrame({"user_id": ids, "rooms": some(99, 360)}),
        plans=pd.DataFrame({"user_id": ids, "date": days([-9] * 300 + [25] * 60), "fee": ids % 7}),
    )

    assert (lookup["path"], lookup["keep"]) == (summed_up["path"], "last")
    assert (history["path"], history["before"]) == ("data/raw/plans.csv", "applied")


def test_twins_are_stacked_though_their_columns_differ_in_punctuation(relate):
    main = users()
    devices = main[["user_id"]].assign(id_01=some(99, USERS))

    [step] = relate(
        main,
        train_devices=devices[:200],
        test_devices=devices[200:].rename(columns={"id_01": "id-01"}),
    )

    assert len(step["path"]) == 2 and list(relate.found.columns) == ["id_01"]


def test_a_wide_log_gives_its_items_as_a_bag_and_its_prose_as_text(relate):
    log = pd.DataFrame({"user_id": some(USERS, 3000)} | {n: some(9, 3000) for n in "abc"})
    log["action"] = [f"click {n}" for n in some(40, 3000)]
    log["referrer"] = [f"friend {n}" if n < 30 else None for n in range(3000)]
    log["note"] = [f"asked about item {n} again" for n in range(3000)]

    [step] = relate(users(), log=log)

    assert (step["bags"], step["texts"]) == (["action"], ["note"])
    assert (relate.found.bags, relate.found.columns["log_note_text"]) == (
        ["log_action_bag"],
        "text",
    )


def test_the_text_model_gets_whole_bags_and_no_more_aggregates_than_the_others(relate):
    log = pd.DataFrame(random.random((3000, 9))).add_prefix("x")
    relate(users(), log=log.assign(user_id=some(USERS, 3000), page_id=some(40, 3000)))

    recipes = YAML().load(compose_params(relate.survey, "auc", "fast")[0])["recipes"]

    steps = {name: [key for step in recipes[name]["steps"] for key in step] for name in recipes}
    assert (steps["joined"], steps["text"]) == (["join"], ["select_by_gain"])
    assert steps["base"][:2] == ["tfidf", "select_by_gain"]
    assert recipes["text"]["extends"] == recipes["base"]["extends"] == "joined"


def test_beside_a_file_of_labels_train_and_test_are_each_ids_history(tmp_path):
    labels = pd.DataFrame({"user_id": range(USERS), "y": np.arange(USERS) % 2})
    history = pd.DataFrame({"user_id": np.repeat(range(USERS), 4), "paid": np.arange(1200) / 8})
    files = {"train": history[:800], "test": history[800:], "train_labels": labels[:200]}
    sample = labels[200:].rename(columns={"y": "prediction"})
    (download := tmp_path / "download").mkdir()
    for name, table in (files | {"sample_submission": sample}).items():
        table.to_csv(download / f"{name}.csv", index=False)

    found = survey(download, tmp_path / "w", "auc").side_tables

    assert "rows_paid_mean" in found.aggregates["rows_"]
