package neuro

// The constants of sampled backups. Unless a comment gives a source, each is a guess that has held on
// the problems in transitions/testdata/sampling. The scale is the size of the objective, as in [Plan].

// How many states are backed up at a time.
const (
	baseSamples, samplesPerInput     = 128, 24
	variedSampling, infiniteSampling = 2, 3 // times as many, with a range or noise, and for an infinite horizon
)

// The first simulations, whose policies are bred by differential evolution.
const (
	// Heuristics are kept from triedPerKept times as many random ones, and some with constant controls.
	triedPerKept, constantHeuristics    = 4, 32
	profileCount, profileGenerations    = 192, 4
	ruleCount                           = 64 // of feedback rules
	generationsPerGain, mostGenerations = 5, 100
	// A heuristic is tried from a few starts. Feedback is at first tried for so short a time that even
	// an unstable process cannot go far.
	heuristicStarts, heuristicStages = 4, 10
	// A rule's gains span these, in control ranges per spread of a feature. So do their mutations, up to 1.
	steepest, gentlest, mutationRate = 3, 1e-3, 1.0 / 3
	// A child is pulled towards one of the elite, and pushed by a share of the difference of two others.
	eliteShare, leastPush, mostPush = 0.2, 0.3, 0.8
	// Profiles whose best leads their median by this share of itself are scattered.
	scatter = 0.125
	// The least noise on the first simulations' controls, as a share of their range.
	leastFirstSpread, leastFirstSpreadVaried = 0.005, 0.03
)

// The scale.
const (
	mostLead   = 10   // times the first best merit that it may be
	rescaling  = 3    // the factor by which an update may change it
	leastScale = 1e-3 // of the first one
	leastSize  = 0.01 // of the scale, for an objective that comes to nothing
	tiny       = 1e-9 // keeps a span from being 0
)

// Exploration, whose width is the gain that a run gives up by it: its loss.
const (
	firstLoss = 2 // times the best heuristic's lead
	// From one update to the next the loss falls by these factors: at first, at the most, and after a setback.
	firstCooling, fastCooling, slowCooling = 0.7, 0.35, 0.6
	// It follows a multiple of the latest progress, and may so rise by a factor, up to a share of the scale.
	lossPerProgress, fastestWidening, widest = 8, 4, 0.05
	// The noise on a control changes by at most this factor, up to this share of its range.
	spreadChange, widestSpread = 4, 0.2
	// Runs differ in the scale of their noise. Those with little make a fit exact at the centre, and
	// those with much show it what lies further out.
	leastNoise, mostNoise = 0.4, 1.7
	mostSwitching         = 0.3 // the chance of a random discrete control in a stage
	// tailStretch takes a few hundred draws about as far out as the scenarios of a backup go.
	tailStretch = 0.6
	// A run is dropped if it is so many times as far below the median as the best is above, up to a share of the runs.
	disastrous, mostDropped = 8, 0.2
)

// A single path's samples weigh less as their best whole run falls behind the top quantile, up to so
// many times the median's distance from it.
const topRuns, mostBehind = 0.98, 30

// An infinite horizon.
const (
	longestRun, longestExploration = 640, 100 // stages; exploration leaves the rest to the approximator
	// Runs last a margin longer than it takes them to gather all but a last share of their gain.
	lifetimeMargin, lastShare = 1.5, 0.01
	anchorCount               = 256
	anchorScatter             = 0.3 // of a start around its anchor, in the anchors' deviations; near rest, its square
	statesPerRun              = 6   // that are kept
	// repeats are the backups on one set of samples. New simulations carry values much further than more would.
	repeats = 2
	// benchmarkError is the share of the scale by which a policy may trail the best heuristic.
	benchmarkError = 1e-3
)

// The search for greedy controls.
const (
	exploringPasses, backupPasses, decidingPasses = 2, 4, 6
	scanPerControl                                = 2
	stencilWidth                                  = 1.5 // of a backup's first stencil, in the noise on the control
	// guideRidge makes a guide ignore the cloud's thinnest directions, as it serves outside the cloud too.
	guideRidge = 0.01
	// farPenalty is the guard's penalty at twice the samples' spacing. Beyond it a value means nothing.
	farPenalty = 1
	// There a guide's feedback fades from so many deviations on, and the first stencil is this share of a range.
	feedbackReach, fallBackWidth = 3, 0.05
	// Without a guard, a state is outside the samples' box if by these shares of its width and of the value.
	boxLeeway, valueLeeway = 0.1, 1e-3
)

// The fit.
const (
	thinnestAxis, trendRidge = 1e-3, 1e-6 // as variances of the standardised samples
	committeeSize, fitEffort = 2, 0.5
	unitsPerInput, mostUnits = 4, 40 // of a network for an infinite horizon
	// A quadratic goes under the network if it leaves less than this share of the variance.
	unexplained = 0.02
	// A value is credible up to this share of the targets' span above the best of them.
	headroom = 1.0 / 3
	// A unit of the guard's penalty costs these multiples of the deviations of the values, and of what their trend leaves.
	cautionOfValues, cautionOfRest = 0.5, 2
	// The cells along each feature in which a guard keeps one sample.
	outlineCells, outlineCellsAtRest = 24, 8
)

// The prices of constraints.
const (
	firstPrice           = 3        // times the spread of the first runs' gain, for the spread of their slack
	lowerRuns, upperRuns = 0.3, 0.9 // the quantiles between which those spreads are taken
	// A price rises by a factor if breaking the constraint gains more than a share of the loss.
	priceRise, worthBreaking = 2, 0.1
	// Breaking a constraint must not pay, even at too low a price. So a ranking adds so many times the price.
	breedingSurcharge, rankingSurcharge = 3, 10
	// patience is the number of updates for which an infeasible policy counts as unfinished.
	patience = 16
)

// Judging. Policies meet the same starts and noise, so that their differences are their own.
const (
	judgingSeed                = 0x6e6470
	judgingStarts, judgingRuns = 32, 128        // without noise, and with it
	judgingStages              = 2 * longestRun // where an infinite horizon is cut off
	judgingThrift              = 4              // a score measures luck by this many times as many draws
	failureCost                = 1e6            // of a run that blows up, in the scale
	credible                   = 2              // standard errors
	unseenGain                 = 0.03           // the share of a standard error that is not worth waiting for
)

// The evidence. All but the count are shares of the objective.
const (
	mostAttempts = 5
	// An attempt is over when its doubt is this small, or when its loss is this small and its doubt is not.
	attemptOver, attemptFrozen = 1e-3, 1e-6
	attemptAgreement           = 0.005
	// largestResidual is the Bellman residual of a policy that counts as converged. A greedy policy
	// loses about the square of its values' error.
	largestResidual = 0.05
	// The tube's plants cannot tell policies apart that are closer than closeRace. Sampled backups
	// are less robust than a tube, so they must gain worthSampling.
	closeRace, worthSampling = 0.2, 3e-4
)
