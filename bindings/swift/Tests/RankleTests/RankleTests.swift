import Foundation
import Rankle
import XCTest

/// The folder that scripts/reference.py filled.
let reference = URL(fileURLWithPath: ProcessInfo.processInfo.environment["RANKLE_REFERENCE"] ?? ".")

func file(_ name: String) -> URL { reference.appendingPathComponent(name) }

func assertFails<T>(_ code: RankleError.Code, _ call: @autoclosure () throws -> T, line: UInt = #line) {
    XCTAssertThrowsError(try call(), line: line) { XCTAssertEqual(($0 as? RankleError)?.code, code, line: line) }
}

final class RankleTests: XCTestCase {
    let coda = try! Tableau(marks: [[1, 0], [0, 1]], outputs: ["pat", "pa"])

    func trained() throws -> Learner {
        let learner = try Learner(name: "gla", constraints: ["NoCoda", "Max"], settings: ["plasticity": 1])
        for _ in 0..<200 { try learner.observe(coda, heard: coda.candidate("pa")) }
        return learner
    }

    func testEveryRunEndsInTheSnapshotThatCGives() throws {
        let names = try String(contentsOf: file("packs.txt"), encoding: .utf8).split(separator: "\n")
        XCTAssertGreaterThan(names.count, 40)
        for name in names {
            let pack = try Pack(contentsOf: file("\(name).pack"))
            let tableaux = try pack.inputs.indices.map { try pack.tableau($0) }
            var learner = try Learner(pack: pack, seed: 7)
            for turn in 0..<200 {
                if turn == 100 { learner = try Learner(snapshot: learner.save()) }
                let index = turn * 7 % tableaux.count, tableau = tableaux[index]
                let heard = (index + (turn % 5 == 0 ? 1 : 0)) % tableau.marks.count
                let likelihoods = tableau.marks.indices.map { $0 == heard ? 0 : -2 - Float($0 % 3) }
                do {
                    _ = try turn % 4 == 3
                        ? learner.observe(tableau, likelihoods: likelihoods, number: turn)
                        : learner.observe(tableau, heard: heard, number: turn)
                } catch let error as RankleError where [.unsupported, .full].contains(error.code) {}
            }
            XCTAssertEqual(try learner.save(), try Data(contentsOf: file("\(name).snapshot")), "\(name)")
        }
    }

    func testItLearnsPredictsAndExplains() throws {
        let learner = try trained()
        XCTAssertEqual(try learner.predict(coda), 1)
        XCTAssertGreaterThan(try learner.probabilities(coda)[1], 0.9)
        XCTAssertGreaterThan(try learner.values[0], try learner.values[1])
        XCTAssertEqual(try learner.explain(coda, winner: 1, loser: 0), 0)
        XCTAssertEqual(try learner.info.name, "gla")
    }

    func testATableauOutlivesItsPack() throws {
        let tableau = try Pack(contentsOf: file("finnish-gla.pack")).tableau("naapuri")
        XCTAssertEqual(try tableau.hear(tableau.outputs[1]), [-.infinity, 0])
    }

    func testBadInputIsAnErrorAndChangesNothing() throws {
        let learner = try trained(), before = try learner.save()
        assertFails(.badIndex, try learner.observe(coda, heard: -1))
        assertFails(.badShape, try learner.observe(coda, likelihoods: [0]))
        assertFails(.notFinite, try learner.observe(Tableau(marks: [[.nan, 0]]), heard: 0))
        assertFails(.badShape, try learner.predict(Tableau(marks: [[1, 2, 3]])))
        assertFails(.badShape, try Tableau(marks: [[1], [1, 2]]))
        assertFails(.corrupt, try learner.restore(before.dropLast()))
        assertFails(.badMagic, try Pack(before))
        assertFails(.unknownName, try Learner(name: "gla\0", constraints: ["A"]))
        assertFails(.unknownSetting, try Learner(name: "cd", constraints: ["A"], settings: ["noise": 2]))
        XCTAssertEqual(try learner.save(), before)
    }

    func testWhatWasLearntSurvivesAnUpdate() throws {
        let old = try trained(), saved = file("swift.saved")
        try old.save(to: saved)
        let new = try Learner(name: "gla", constraints: ["Dep", "*Coda"])
        assertFails(.otherConstraints, try new.restore(old.save()))
        let carried = try new.carryOver(Data(contentsOf: saved), renames: ["NoCoda": "*Coda"])
        XCTAssertEqual([carried.kept, carried.renamed, carried.moved], [1, 1, 1])
        XCTAssertEqual([carried.added, carried.removed], [["Dep"], ["Max"]])
        XCTAssertEqual(try new.values, [100, try old.values[0]])
    }

    func testALearnerRefusesAPackThatHasItsConstraintsInAnotherOrder() throws {
        let finnish = try Pack(contentsOf: file("finnish-gla.pack")), persian = try Pack(contentsOf: file("persian.pack"))
        let reversed = { (pack: Pack) in try Learner(name: "sga", constraints: pack.constraints.reversed()) }
        assertFails(.otherConstraints, try reversed(finnish).observe(finnish.tableau(0), heard: 0))
        assertFails(.otherConstraints, try Coach(pack: persian, learner: reversed(persian)))
        assertFails(.reusedName, try trained().carryOver(trained().save(), renames: ["NoCoda": "Max", "Max": "NoCoda"]))
    }

    func testWhatWasLearntCarriesOverToAnotherLearnerAndTheory() throws {
        let new = try Learner(name: "sga", constraints: ["NoCoda", "Max"])
        XCTAssertTrue(try new.carryOver(trained().save()).converted)
        XCTAssertGreaterThan(try new.probabilities(coda)[1], 0.9)
    }

    func testAnErrorNamesTheBadSettingAndItsRange() {
        XCTAssertThrowsError(try Learner(name: "mira", constraints: ["A"], settings: ["c": 2, "k": 0])) {
            XCTAssertEqual(($0 as? RankleError)?.subject, "k")
            XCTAssertEqual("\($0)", "`k` of mira must be a whole number from 1 to 1000")
        }
    }

    func testTasksShareALearner() async throws {
        let (learner, coda) = (try trained(), coda)
        try await withThrowingTaskGroup(of: Void.self) { tasks in
            for task in 0..<8 {
                tasks.addTask { for _ in 0..<500 { try learner.observe(coda, heard: task % 2) } }
            }
            try await tasks.waitForAll()
        }
        XCTAssertEqual(try learner.info.data, 4200)
    }

    func testTheCoachFollowsAPerson() throws {
        let pack = try Pack(contentsOf: file("persian.pack"))
        let coach = try Coach(pack: pack, learner: Learner(pack: pack))
        for _ in 0..<100 {
            try coach.assess("stɑp", .heard("stɑp"))
            try coach.assess("bɹiz", .heard("bəɹiz"))
        }
        XCTAssertEqual(try coach.practice(["stɑp", "bɹiz"]), ["bɹiz", "stɑp"])
        XCTAssertEqual(try coach.forecast("bɹiz")[0].after, "ə")
        XCTAssertThrowsError(try coach.practice(["stɑp", "st0p"])) {
            XCTAssertEqual(($0 as? RankleError)?.subject, "st0p")
        }
    }
}
